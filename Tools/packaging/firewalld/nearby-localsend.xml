<?xml version="1.0" encoding="utf-8"?>
<service>
  <short>Nearby for LocalSend apps</short>
  <description>Lets LocalSend apps find nearrecv --localsend and send to it.</description>
  <port protocol="tcp" port="53317"/>
  <port protocol="udp" port="53317"/>
</service>
