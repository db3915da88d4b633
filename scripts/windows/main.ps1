# Usage: main.ps1 ACTION. Runs actions/ACTION.ps1 under one deadline, and explains a failure.
param([ValidateSet('join', 'start')] [string] $Action, [hashtable] $Supervised)
Set-StrictMode -Version 2
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'

$Bundle = $PSScriptRoot
$Node = ConvertFrom-Json ([IO.File]::ReadAllText("$Bundle/node.json"))
foreach ($library in Get-ChildItem "$Bundle/lib" -Filter '*.ps1') { . $library.FullName }

if ($Supervised) {
    $Run = $Supervised
    . "$Bundle/actions/$Action.ps1"
    return
}

$env:PATH = (Get-Path 'k/bin') + [IO.Path]::PathSeparator + $env:PATH
foreach ($variable in $Node.environment) { [Environment]::SetEnvironmentVariable($variable.name, $variable.value) }

while ($true) {
    $Run = Invoke-Supervised $Action
    if (-not $Run.cause) {
        Write-Stamped '--' 'Done'
        break
    }
    $report = Format-Report $Action
    Write-Log $report
    Write-Stamped '--' "Failed with exit code $($Run.code): $(($Run.cause -split "`n")[0])"
    if ($Action -eq 'join') {
        [Console]::Error.WriteLine($report)
        # Unlike exit, this does not wait for a command that hangs.
        [Environment]::Exit($Run.code)
    }
    # Nothing in Azure waits for the start-up task, so it tells the cluster, and tries until the cause is lifted.
    Publish-Report $report
    Start-Sleep -Seconds 60
}
if ($Action -eq 'start') { Unpublish-Report }
[Console]::WriteLine('Done')
[Environment]::Exit(0)
