<?xml version="1.0" encoding="utf-8"?>
<service>
  <short>Nearby</short>
  <description>Lets other devices find nearrecv and send files to it.</description>
  <port protocol="tcp" port="24816"/>
  <include service="mdns"/>
</service>
