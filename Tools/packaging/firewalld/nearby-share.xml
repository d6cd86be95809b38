<?xml version="1.0" encoding="utf-8"?>
<service>
  <short>Nearby shares</short>
  <description>Lets other devices find nearsend --share and fetch from it with nearget.</description>
  <port protocol="tcp" port="24818"/>
  <include service="mdns"/>
</service>
