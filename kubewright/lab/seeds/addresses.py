"""What the lab stands up around a VNet, at addresses that are reserved for documentation."""

from ipaddress import IPv4Network, IPv6Network

# In a network that is peered with every VNet: a DNS server, an HTTP proxy and a firewall.
PEERED_ADDRESS = "192.0.2.128"
PROXY_PORT = 3128
# On the lab's internet.
FIREWALL_ADDRESS = "198.51.100.30"
INSTANCE_ADDRESSES = IPv4Network("198.51.100.128/25")
PUBLIC_IPV6_ADDRESSES = IPv6Network("2001:db8:113::/120")
IPV6_CLIENT_ADDRESS = "2001:db8:100::20"
