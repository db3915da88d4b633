# Files, by their paths from the top of the system drive.

function Get-Path([string] $Relative) {
    [IO.Path]::GetFullPath("$env:SystemDrive/$Relative")
}

function New-Folder([string] $Relative) {
    [IO.Directory]::CreateDirectory((Get-Path $Relative)).FullName
}

# Not Set-Content, which in Windows PowerShell writes either the ANSI code page or a byte-order mark.
function Write-File([string] $Relative, [string] $Text) {
    $path = Get-Path $Relative
    $null = [IO.Directory]::CreateDirectory((Split-Path $path))
    [IO.File]::WriteAllText($path, $Text)
}

# Empty if there is no such file.
function Read-File([string] $Relative) {
    if (Test-Path (Get-Path $Relative)) { [IO.File]::ReadAllText((Get-Path $Relative)) } else { '' }
}

function Remove-Path([string] $Relative) {
    if (Test-Path (Get-Path $Relative)) { Remove-Item (Get-Path $Relative) -Recurse -Force }
}
