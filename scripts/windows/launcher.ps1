# The head of a Windows machine's custom data or Run Command. After it come one Write-BundleFile for each file, and
# one Invoke-Bundle. A Run Command passes all of its parameters by name, so the two that only rerun it are declared too.
param([string] $KUBEWRIGHT_SECRETS, [string] $KUBEWRIGHT_ATTEMPT, [string] $KUBEWRIGHT_FINGERPRINT)
$ErrorActionPreference = 'Stop'

$top = [IO.Path]::GetFullPath("$env:SystemDrive/k")
$bundle = Join-Path $top 'kubewright'
$null = [IO.Directory]::CreateDirectory($top)
# A new folder of the system drive is open to every user. This one is for SYSTEM and the administrators.
$null = icacls.exe $top /inheritance:r /grant:r '*S-1-5-18:(OI)(CI)F' '*S-1-5-32-544:(OI)(CI)F'
if ($LASTEXITCODE -ne 0) {
    [Console]::Error.WriteLine("join failed on $env:COMPUTERNAME with exit code 200: $top cannot be made private.")
    exit 200
}

function Write-BundleFile([string] $Name, [string] $Text) {
    $path = Join-Path $bundle $Name
    $null = [IO.Directory]::CreateDirectory((Split-Path $path))
    [IO.File]::WriteAllText($path, "$Text`n")
}

function Invoke-Bundle([string] $Action) {
    [IO.File]::WriteAllBytes((Join-Path $bundle 'secrets.json'), [Convert]::FromBase64String($KUBEWRIGHT_SECRETS))
    & (Join-Path $bundle 'main.ps1') $Action
}
