# Run by the start-up task at every boot: clears the pod network, and starts containerd and the kubelet, which the
# first time trades the pool's token for a certificate of its own.

$machine = Get-Machine
Write-File 'k/state/started' 'yes'

Enter-Step feature 'Waiting for the Containers feature' (Get-Path 'Windows/Logs/DISM/dism.log')
Wait-Until 'Windows servicing' 'Use an image that has the feature, or can add it.' {
    if (-not (Test-ContainersFeature)) { throw 'It is not installed.' }
}

Enter-Step network 'Creating the virtual switch'
Wait-Until 'the Host Networking Service' 'Read the log below.' {
    Start-Service -Name hns
    if (-not (Test-Running containerd)) { Clear-PodNetwork }
    Initialize-Switch $machine.address
}

Enter-Step service 'Starting containerd' (Get-Path 'var/log/containerd.log')
Start-Service -Name containerd
$images = Wait-Until 'containerd' 'Read its log below.' {
    Assert-Program ctr.exe @('--namespace', 'k8s.io', 'images', 'list', '--quiet')
}

if ($Node.alwaysPullPause -or $images.Split("`n") -notcontains $Node.pauseImage) {
    Enter-Step image 'Pulling the pause image'
    Wait-Until 'the registry' 'Check that the machine can resolve and reach it.' {
        $pull = Invoke-Program ctr.exe @(
            '--namespace', 'k8s.io', 'images', 'pull', '--local', '--hosts-dir', (Get-Path 'k/certs.d'), $Node.pauseImage
        )
        $last = $pull.text.Split("`n")[-1]
        if ($pull.status -ne 0 -and $last -match ': not found$|no match for platform') {
            Stop-Run "$($Node.pauseImage) does not exist for this Windows: $last" `
                'Check windowsProfile.windowsPauseImageURL and mirrorProfile.registries.'
        }
        if ($pull.status -ne 0) { throw $last }
    }
}

Enter-Step kubelet 'Joining the cluster' (Get-Path 'var/log/kubelet.log')
$Run.kubeletStarts = 0
$null = Wait-Until 'the kubelet to register' 'Read its log below.' {
    if (-not (Test-Running kubelet)) {
        if (++$Run.kubeletStarts -gt 3) {
            Stop-Run 'The kubelet exits as soon as it starts.' 'Correct kubeletConfig, as its log below says.'
        }
        Start-Service -Name kubelet
    }
    Invoke-Kubectl kubelet.conf @('get', 'node', $machine.name)
}

# The node is not Ready yet, so `retire` still hears of a failure.
Invoke-Hooks after

Enter-Step network 'Setting up the pod network'
Enable-PodNetwork $machine

# Last, because Windows Server 2022 gets it from Windows Update, which a node must not need in order to join.
if ($Node.sshFiles) { Enable-Ssh }
