# Only for a warning when a region looks misspelt. No region is refused for being absent here.

regions:
  known:
    australiacentral australiacentral2 australiaeast australiasoutheast brazilsouth brazilsoutheast brazilus
    canadacentral canadaeast centralindia centralus centraluseuap chinaeast chinaeast2 chinaeast3 chinanorth
    chinanorth2 chinanorth3 eastasia eastus eastus2 eastus2euap francecentral francesouth germanycentral
    germanynorth germanynortheast germanywestcentral israelcentral italynorth japaneast japanwest jioindiacentral
    jioindiawest koreacentral koreasouth northcentralus northeurope norwayeast norwaywest polandcentral
    qatarcentral southafricanorth southafricawest southcentralus southeastasia southindia spaincentral
    swedencentral switzerlandnorth switzerlandwest uaecentral uaenorth uksouth ukwest usdodcentral usdodeast
    usgovarizona usgoviowa usgovtexas usgovvirginia westcentralus westeurope westindia westus westus2 westus3
