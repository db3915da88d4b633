# What Windows itself needs before it can run a kubelet.

$FirstBuild = 20348

function Initialize-Host {
    Enter-Step host 'Writing configuration'
    $build = [int](Get-CimInstance Win32_OperatingSystem).BuildNumber
    if ($build -lt $FirstBuild) {
        Stop-Run "The image has Windows build $build." 'Use an image of Windows Server 2022 or 2025.'
    }
    foreach ($file in $Node.files) { Write-File $file.path $file.text }
    $null = New-Folder 'k/cni/bin'
    foreach ($certificate in $Node.certificates) {
        $null = Assert-Program certutil.exe @('-f', '-addstore', 'Root', (Get-Path $certificate))
    }
    foreach ($setting in $Node.registry) { Set-RegistryValue $setting.key $setting.name REG_DWORD $setting.value }
    foreach ($arguments in $Node.netsh) { $null = Assert-Program netsh.exe $arguments.Split(' ') }
    # It would keep pods from Services. As on Linux, the network security group is the firewall.
    Set-NetFirewallProfile -All -Enabled False

    $hosts = 'Windows/System32/drivers/etc/hosts'
    $others = (Read-File $hosts).TrimEnd() -split '\r?\n' -notlike "* $($Node.api.name)"
    Write-File $hosts ((@($others) + "$($Node.api.address) $($Node.api.name)" + '') -join "`r`n")

    Enter-Step host 'Growing the system volume'
    $drive = $env:SystemDrive[0]
    $largest = (Get-PartitionSupportedSize -DriveLetter $drive).SizeMax
    if ($largest - (Get-Partition -DriveLetter $drive).Size -gt 1GB) {
        Resize-Partition -DriveLetter $drive -Size $largest
    }
}

function Set-RegistryValue([string] $Key, [string] $Name, [string] $Type, [string] $Value) {
    $null = Assert-Program reg.exe @('add', $Key, '/v', $Name, '/t', $Type, '/d', $Value, '/f')
}

function Test-ContainersFeature {
    "$((Get-WindowsFeature -Name Containers).InstallState)" -eq 'Installed'
}

function Install-ContainersFeature {
    Enter-Step feature 'Installing the Containers feature' (Get-Path 'Windows/Logs/DISM/dism.log')
    if (Test-ContainersFeature) { return }
    Wait-Until 'Windows servicing' 'Use an image that has the feature, or can add it.' {
        $result = Install-WindowsFeature -Name Containers -WarningAction SilentlyContinue
        if (-not $result.Success) { throw "The installation ended with $($result.ExitCode)." }
    }
}

# The start-up task starts it, since the pod network must be cleared first. Windows restarts it when it fails.
function Set-NodeService([string] $Name, [string] $Command) {
    $service = Get-CimInstance Win32_Service -Filter "Name='$Name'"
    if (-not $service) {
        $null = New-Service -Name $Name -BinaryPathName $Command -StartupType Manual
    } elseif ($service.PathName -cne $Command) {
        Stop-Service -Name $Name -Force
        $change = @{ PathName = $Command; StartMode = 'Manual' }
        $status = (Invoke-CimMethod -InputObject $service -MethodName Change -Arguments $change).ReturnValue
        if ($status -ne 0) { throw "Changing the service $Name ended with status $status." }
    }
    $null = Assert-Program sc.exe @('failure', $Name, 'reset=', '3600', 'actions=', 'restart/5000')
    $null = Assert-Program sc.exe @('failureflag', $Name, '1')
    if ($Node.environment) {
        $variables = @($Node.environment | ForEach-Object { "$($_.name)=$($_.value)" }) -join '\0'
        Set-RegistryValue "HKLM\SYSTEM\CurrentControlSet\Services\$Name" Environment REG_MULTI_SZ $variables
    }
}

function Test-Running([string] $Name) {
    "$((Get-Service -Name $Name).Status)" -eq 'Running'
}

function Enable-Ssh {
    Enter-Step ssh 'Starting OpenSSH'
    if (-not (Get-CimInstance Win32_Service -Filter "Name='sshd'")) {
        Wait-Until 'Windows Update' 'Let the machine reach it, or set windowsProfile.sshEnabled to false.' {
            $null = Add-WindowsCapability -Online -Name 'OpenSSH.Server~~~~0.0.1.0'
        }
    }
    # sshd does not start if others may write here.
    $null = Assert-Program icacls.exe @(
        (New-Folder 'ProgramData/ssh'), '/inheritance:r', '/grant:r', '*S-1-5-18:(OI)(CI)F', '*S-1-5-32-544:(OI)(CI)F'
    )
    foreach ($file in $Node.sshFiles) { Write-File $file.path $file.text }
    Set-Service -Name sshd -StartupType Automatic
    Restart-Service -Name sshd
}
