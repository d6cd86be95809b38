<?xml version="1.0" encoding="utf-8"?>
<service>
  <short>Nearby for Quick Share</short>
  <description>Lets Android and Windows find nearrecv --quickshare and send to it.</description>
  <port protocol="tcp" port="24821"/>
  <port protocol="udp" port="5353"/>
</service>
