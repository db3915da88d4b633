# Stands for the commands of Windows. The machine's state is a JSON file, so that it outlives a restart, and every
# change is a line of calls.jsonl. Nothing here touches the network or the real machine.

$Folder = $env:SystemDrive
$StateFile = "$Folder/../machine.json"

function Use-Machine([scriptblock] $Change) {
    $m = [IO.File]::ReadAllText($StateFile) | ConvertFrom-Json -AsHashtable -DateKind String
    try { & $Change } finally { [IO.File]::WriteAllText($StateFile, (ConvertTo-Json $m -Depth 9)) }
}

function Add-Call([string] $Name, [object[]] $Words) {
    foreach ($word in $Words) {
        if ($Name.EndsWith('.exe') -and ("$word" -eq '' -or "$word".Contains('"'))) {
            throw "Windows PowerShell would garble an argument of $Name."
        }
    }
    $line = ConvertTo-Json -Compress (@($Name) + @($Words | ForEach-Object { "$_" }))
    [IO.File]::AppendAllText("$Folder/../calls.jsonl", "$line`n")
    $global:LASTEXITCODE = 0
}

function Exit-Program([int] $Status, [string] $Text) {
    $global:LASTEXITCODE = $Status
    $Text
}

function Get-Option([object[]] $Words, [string] $Name) { $Words[[array]::IndexOf($Words, $Name) + 1] }

function Get-Date { Use-Machine { [datetime]::new(2030, 1, 1).AddSeconds($m.clock) } }

# The start-up task never ends while it fails, so the machine is switched off after a number of its pauses.
function Start-Sleep([int] $Seconds) {
    $off = Use-Machine {
        $m.clock += $Seconds
        if ($Seconds -ge 60) {
            $m.reportsSeen += , $m.reports.Clone()
            if ($m.lifted) { $m.faults = @{} }
            --$m.rounds -le 0
        }
    }
    if ($off) { [Environment]::Exit(99) }
}

function icacls.exe { Add-Call icacls.exe $args }
function certutil.exe { Add-Call certutil.exe $args }
function reg.exe { Add-Call reg.exe $args }
function netsh.exe { Add-Call netsh.exe $args }
function sc.exe { Add-Call sc.exe $args }
function shutdown.exe { Add-Call shutdown.exe $args }
function tar.exe { Add-Call tar.exe $args; tar @args }

function curl.exe {
    $words = $args
    Add-Call curl.exe (@("proxy=$env:HTTPS_PROXY") + $words)
    Use-Machine {
        $url = $words[-1]
        if ($url -like '*/metadata/instance?*') { return ConvertTo-Json $m.metadata -Depth 9 }
        if ($url -like '*/oauth2/token') { return '{"access_token": "identity-token"}' }
        if ($url -like '*/oauth2/exchange') {
            return ConvertTo-Json @{ refresh_token = "traded-for-$(Get-Content $words[-2].Split('@')[1])" }
        }
        $answers = @($m.faults[$url])
        $answer = $answers[0]
        if ($answers.Count -gt 1) { $m.faults[$url] = $answers[1..99] }
        if ($answer -eq 'hang') { [Threading.Thread]::Sleep(60000) }
        if ($answer -and $answer -lt 100) { return Exit-Program $answer "curl: ($answer) The request failed.`n000" }
        if ($answer -and $answer -ne 200) { return "$answer" }
        if (-not $m.web[$url]) { return '404' }
        [IO.File]::WriteAllBytes((Get-Option $words '--output'), [Convert]::FromBase64String($m.web[$url]))
        '200'
    }
}

function kubectl.exe {
    $words = $args
    Add-Call kubectl.exe $words
    Use-Machine {
        $kubeconfig = Get-Option $words '--kubeconfig'
        if (-not (Test-Path "$Folder/k/bin/kubectl.exe")) { throw 'kubectl.exe is not installed.' }
        if (-not (Test-Path $kubeconfig)) { return Exit-Program 1 "error: stat ${kubeconfig}: no such file" }
        if ($m.faults.api) { return Exit-Program 1 $m.faults.api }
        if ($words -contains '--filename') {
            $report = Get-Content -Raw (Get-Option $words '--filename') | ConvertFrom-Json -AsHashtable
            if ($words -contains 'apply') { $m.reports[$report.metadata.name] = $report }
            else { $m.reports.Remove($report.metadata.name) }
        }
        if ($words[-1] -like '*podCIDR*') { $m.podRange }
    }
}

function ctr.exe {
    $words = $args
    Add-Call ctr.exe $words
    Use-Machine {
        if ($m.services.containerd.Status -ne 'Running') { return Exit-Program 1 'ctr: cannot access socket' }
        if ($words -contains 'list') { return $m.images }
        if ($m.faults.image) { return Exit-Program 1 "resolving`nctr: $($m.faults.image)" }
        $m.images += $words[-1]
    }
}

function Get-CimInstance([string] $ClassName, [string] $Filter) {
    Use-Machine {
        if ($ClassName -eq 'Win32_OperatingSystem') { return @{ BuildNumber = $m.build } }
        $m.services[$Filter.Split("'")[1]]
    }
}

function Invoke-CimMethod($InputObject, [ValidateSet('Change')] $MethodName, [hashtable] $Arguments) {
    Use-Machine { foreach ($key in $Arguments.Keys) { $m.services[$InputObject.Name][$key] = $Arguments[$key] } }
    @{ ReturnValue = 0 }
}

function New-Service($Name, $BinaryPathName, $StartupType) {
    Add-Call New-Service $Name
    Use-Machine {
        if ($m.services[$Name]) { throw "The service $Name exists." }
        $m.services[$Name] = @{ Name = $Name; PathName = $BinaryPathName; StartMode = $StartupType; Status = 'Stopped' }
    }
}

function Get-Service($Name) { Use-Machine { $m.services[$Name] } }
function Set-Service($Name, $StartupType) { Use-Machine { $m.services[$Name].StartMode = $StartupType } }
function Stop-Service($Name, [switch] $Force) { Use-Machine { $m.services[$Name].Status = 'Stopped' } }
function Restart-Service($Name) { Start-Service $Name }

function Start-Service($Name) {
    Add-Call Start-Service $Name
    Use-Machine {
        if ($Name -ne 'sshd' -and $m.feature -ne 'Installed') { throw 'The Containers feature is not installed.' }
        if ($m.faults[$Name]) {
            [IO.File]::AppendAllText("$Folder/var/log/$Name.log", $m.faults[$Name])
            throw "Failed to start service '$Name'."
        }
        $m.services[$Name].Status = 'Running'
        if ($Name -ne 'kubelet') { return }
        # The kubelet registers, and its kube-proxy pod installs Azure CNI.
        $made = @('k/kubelet.conf') + $(if (-not $m.faults.cni) { $m.podFiles })
        foreach ($path in $made) { $null = New-Item -Force "$Folder/$path" }
    }
}

function Get-WindowsFeature([ValidateSet('Containers')] $Name) { Use-Machine { @{ InstallState = $m.feature } } }

function Install-WindowsFeature {
    [CmdletBinding()] param([ValidateSet('Containers')] $Name)
    Add-Call Install-WindowsFeature $Name
    Use-Machine {
        if (-not $m.faults.feature) { $m.feature = 'InstallPending' }
        @{ Success = -not $m.faults.feature; ExitCode = $m.faults.feature }
    }
}

function Add-WindowsCapability([switch] $Online, $Name) {
    Add-Call Add-WindowsCapability $Name
    Use-Machine {
        if ($m.faults.update) { throw $m.faults.update }
        $m.services.sshd = @{ Name = 'sshd'; StartMode = 'Manual'; Status = 'Stopped' }
    }
}

function Set-NetFirewallProfile([switch] $All, $Enabled) { Add-Call Set-NetFirewallProfile $Enabled }
function Get-PartitionSupportedSize([char] $DriveLetter) { @{ SizeMax = 128GB } }
function Get-Partition([char] $DriveLetter) { Use-Machine { @{ Size = $m.partition } } }
function Resize-Partition([char] $DriveLetter, [long] $Size) { Use-Machine { $m.partition = $Size } }

function New-ScheduledTaskAction($Execute, $Argument) { "$Execute $Argument" }
function New-ScheduledTaskTrigger([switch] $AtStartup) { [bool] $AtStartup }
function New-ScheduledTaskSettingsSet([TimeSpan] $ExecutionTimeLimit, [int] $Priority) { $ExecutionTimeLimit.Ticks }
function Get-ScheduledTask { [CmdletBinding()] param($TaskName) Use-Machine { $m.task } }
function Start-ScheduledTask($TaskName) { Add-Call Start-ScheduledTask $TaskName }
function Stop-ScheduledTask($TaskName) { Add-Call Stop-ScheduledTask $TaskName }

function Register-ScheduledTask($TaskName, $User, $RunLevel, [switch] $Force, $Action, $Trigger, $Settings) {
    Use-Machine { $m.task = @{ command = $Action; user = $User; atStartup = $Trigger; limit = $Settings } }
}

function Get-NetIPAddress {
    [CmdletBinding()] param($IPAddress)
    $index = Use-Machine { [array]::IndexOf($m.addresses, $IPAddress) }
    if ($index -lt 0) { return Write-Error "No interface has $IPAddress." }
    @{ InterfaceAlias = "Ethernet $index"; InterfaceIndex = $index }
}

function Set-NetIPInterface([int] $InterfaceIndex, $AddressFamily, [ValidateSet('Enabled')] $Forwarding) {
    Use-Machine { $m.forwarding += $m.addresses[$InterfaceIndex] }
}

function Send-HnsRequest([string] $Method, [string] $Path, [string] $Body) {
    if ($Method -ne 'GET') { Add-Call HNS $Method, $Path }
    $null, $kind, $id, $verb = $Path.Split('/')
    Use-Machine {
        if ($m.faults.network -and $Method -eq 'POST') { return @{ Success = $false; Error = $m.faults.network } }
        $output = @($m.hns[$kind])
        if ($Method -eq 'DELETE') {
            $m.hns[$kind] = @($output | Where-Object ID -ne $id)
            return @{ Success = $true }
        }
        if ($verb -eq 'attach') {
            $m.addresses += ($output | Where-Object ID -eq $id).IPAddress
        } elseif ($Method -eq 'POST') {
            $output = (ConvertFrom-Json $Body -AsHashtable) + @{ ID = "$([guid]::NewGuid())" }
            $m.hns[$kind] += $output
        }
        @{ Success = $true; Output = $output }
    }
}

class Hns {
    static [void] HNSCall([string] $Method, [string] $Path, [string] $Body, [ref] $Response) {
        $Response.Value = ConvertTo-Json (Send-HnsRequest $Method $Path $Body) -Depth 9
    }
}

function Add-Type($Namespace, $Name, $MemberDefinition, [switch] $PassThru) { [Hns] }
