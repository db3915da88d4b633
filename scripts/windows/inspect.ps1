# Sent by `kubewright status` and `kubewright logs`. Tokens are hidden before they reach this log.
$log = "$env:SystemDrive/var/log/kubewright/join.log"
if (Test-Path $log) {
    $lines = @(Get-Content $log)
    $lines | Select-Object -Last 30 | ForEach-Object { "log $_" }
    'action join'
    $lines -match '^== ' -replace '^==', 'step' | Select-Object -Last 1
    $lines -match '^-- ' -replace '^--', 'ended' | Select-Object -Last 1
}
