<?xml version="1.0" encoding="utf-8"?>
<service>
  <short>Nearby for browsers</short>
  <description>Lets phones and browsers open the page of nearsend --web or nearrecv --web.</description>
  <port protocol="tcp" port="24817"/>
  <port protocol="tcp" port="24819-24820"/>
</service>
