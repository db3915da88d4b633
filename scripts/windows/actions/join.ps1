# Run by a scale set's extension, or by a single VM's Run Command. Neither survives a restart, so this does all that
# can be done before one, and leaves the rest to the start-up task.

$task = 'kubewright'
if (Get-ScheduledTask -TaskName $task -ErrorAction SilentlyContinue) { Stop-ScheduledTask -TaskName $task }
Write-File 'k/pki/token' (Get-Secrets).token
Initialize-Host
Invoke-Hooks before

Enter-Step azure 'Reading instance metadata'
$instance = Wait-Until 'the metadata service' 'Run `pulumi up` again.' {
    ConvertFrom-Json (Assert-Program curl.exe @(
        '--silent', '--show-error', '--fail', '--max-time', '20', '--noproxy', $Node.metadataAddress,
        '--header', 'Metadata: true', "http://$($Node.metadataAddress)/metadata/instance?api-version=2021-02-01"
    ))
}
$machine = @{
    name = $instance.compute.osProfile.computerName.ToLower()
    id = $instance.compute.vmId
    address = $instance.network.interface[0].ipv4.ipAddress[0].privateIpAddress
}
Write-File 'k/state/machine.json' (ConvertTo-Json $machine)
if ($Node.network.listAddresses) { Write-NicAddresses $instance.network.interface[0] }

foreach ($download in $Node.downloads) { Install-Download $download }

# Later failures are reported through the API, so this one must show now.
Enter-Step api 'Reaching the API server'
$null = Wait-Until 'the internal load balancer' 'Check that a master is running, and that no rule blocks port 6443.' {
    Invoke-Kubectl bootstrap-kubelet.conf @('get', '--raw', '/readyz')
}

Install-ContainersFeature

Enter-Step service 'Registering the services'
Set-NodeService containerd $Node.services.containerd
Set-NodeService kubelet "$($Node.services.kubelet) --hostname-override=$($machine.name) --node-ip=$($machine.address)"
$arguments = "-NoProfile -NonInteractive -ExecutionPolicy Bypass -File $(Join-Path $Bundle 'main.ps1') start"
$null = Register-ScheduledTask -TaskName $task -User SYSTEM -RunLevel Highest -Force `
    -Action (New-ScheduledTaskAction -Execute powershell.exe -Argument $arguments) `
    -Trigger (New-ScheduledTaskTrigger -AtStartup) `
    -Settings (New-ScheduledTaskSettingsSet -ExecutionTimeLimit ([TimeSpan]::Zero) -Priority 4)

$settingsAreNew = $Node.registry -and -not (Read-File 'k/state/started')
if ($settingsAreNew -or -not (Test-ContainersFeature)) {
    Enter-Step feature 'Restarting'
    # The delay lets Azure hear the result first. 1190 says that a restart is already on its way.
    $null = Assert-Program shutdown.exe @('/r', '/t', '30', '/d', 'p:2:4') @(0, 1190)
} else {
    Start-ScheduledTask -TaskName $task
}
