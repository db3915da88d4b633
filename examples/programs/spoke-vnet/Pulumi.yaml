name: spoke-vnet
runtime: python
