# The pod network, through the Host Networking Service.

$CniConfig = 'k/cni/conf/10-pods.conflist'

# Windows has no command that creates a network.
function Invoke-Hns([string] $Method, [string] $Path, [hashtable] $Request) {
    $service = Add-Type -Namespace Kubewright -Name Hns -PassThru -MemberDefinition (
        '[DllImport("vmcompute.dll", CharSet = CharSet.Unicode)] ' +
        'public static extern void HNSCall(string method, string path, string request, out string response);'
    )
    $body = if ($Request) { ConvertTo-Json $Request -Depth 5 } else { '' }
    $response = ''
    $service::HNSCall($Method, $Path, $body, [ref] $response)
    $answer = ConvertFrom-Json $response
    if (-not $answer.Success) { throw "The Host Networking Service refused $Method ${Path}: $($answer.Error)" }
    if ($answer.PSObject.Properties['Output'] -and $answer.Output) { $answer.Output }
}

# Finds it by its name, or makes it.
function Request-HnsObject([string] $Kind, [hashtable] $Request) {
    $found = @(Invoke-Hns GET "/$Kind" | Where-Object { $_.Name -eq $Request.Name })
    if ($found) { $found[0] } else { Invoke-Hns POST "/$Kind" $Request }
}

# For Azure CNI on Azure Stack Hub, whose host does not list them.
function Write-NicAddresses($Nic) {
    $primary, $subnet = $Nic.ipv4.ipAddress[0].privateIpAddress, $Nic.ipv4.subnet[0]
    $addresses = @($Nic.ipv4.ipAddress.privateIpAddress | ForEach-Object { @{ Address = $_; IsPrimary = $_ -eq $primary } })
    $subnets = @(@{ Prefix = "$($subnet.address)/$($subnet.prefix)"; IPAddresses = $addresses })
    $interface = @{ MacAddress = $Nic.macAddress; IsPrimary = $true; IPSubnets = $subnets }
    Write-File 'k/interfaces.json' (ConvertTo-Json @{ Interfaces = @($interface) } -Depth 9)
}

# No pod survives a restart, but its endpoint, its Service rules and its claim on an address would.
function Clear-PodNetwork {
    Remove-Path $CniConfig
    foreach ($kind in 'policylists', 'endpoints') {
        foreach ($item in Invoke-Hns GET "/$kind") { $null = Invoke-Hns DELETE "/$kind/$($item.ID)" }
    }
    foreach ($item in Invoke-Hns GET '/networks') {
        if ($item.Name -eq $Node.network.name) { $null = Invoke-Hns DELETE "/networks/$($item.ID)" }
    }
    foreach ($path in $Node.network.state) { Remove-Path $path }
}

# The first network moves the NIC into a virtual switch, which cuts every connection. This one has no pods and stays,
# so that happens only once.
function Initialize-Switch([string] $Address) {
    $null = Request-HnsObject networks @{
        Name = 'ext'; Type = 'L2Bridge'; NetworkAdapterName = (Get-NetIPAddress -IPAddress $Address).InterfaceAlias
        Subnets = @(@{ AddressPrefix = '192.168.255.0/30'; GatewayAddress = '192.168.255.1' })
    }
}

# win-bridge sends a pod's traffic to the second address of the node's range, which the host must hold and route from.
function Initialize-Bridge([string] $Range, [string] $Address) {
    $stem = $Range -replace '\d+/\d+$'
    $network = Request-HnsObject networks @{
        Name = $Node.network.name; Type = 'L2Bridge'
        Subnets = @(@{ AddressPrefix = $Range; GatewayAddress = "${stem}1" })
    }
    $endpoint = Request-HnsObject endpoints @{ Name = 'host'; VirtualNetwork = $network.ID; IPAddress = "${stem}2" }
    if (-not (Get-NetIPAddress -IPAddress "${stem}2" -ErrorAction SilentlyContinue)) {
        $null = Invoke-Hns POST "/endpoints/$($endpoint.ID)/attach" @{ SystemType = 'Host'; CompartmentId = 1 }
    }
    foreach ($own in $Address, "${stem}2") {
        $index = (Get-NetIPAddress -IPAddress $own).InterfaceIndex
        Set-NetIPInterface -InterfaceIndex $index -AddressFamily IPv4 -Forwarding Enabled
    }
    $Node.network.config.Replace('POD_RANGE', $Range).Replace('FIRST_POD', "${stem}3")
}

# containerd keeps the node from being Ready until the file is there.
function Enable-PodNetwork($Machine) {
    $config = $Node.network.config
    if ($Node.network.bridge) {
        $range = Wait-Until 'a pod range' 'Read the log of the cloud controller.' {
            $given = Invoke-Kubectl kubelet.conf @('get', 'node', $Machine.name, '--output=jsonpath={.spec.podCIDR}')
            if ($given -match '(?m)^[\d.]+/\d+$') { $Matches[0] } else { throw 'The node has none.' }
        }
        $config = Wait-Until 'the bridge' 'Read the log below.' { Initialize-Bridge $range $Machine.address }
    }
    Wait-Until 'the CNI plugins' "Read the events of this node's kube-proxy-windows pod, which installs them." {
        foreach ($plugin in $Node.network.plugins) {
            if (-not (Test-Path (Get-Path $plugin))) { throw "$(Get-Path $plugin) is missing." }
        }
    }
    Write-File $CniConfig $config
}
