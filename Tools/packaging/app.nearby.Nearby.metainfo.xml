<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.nearby.Nearby</id>
  <name>Nearby</name>
  <summary>Send files to devices on the same network</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <description>
    <p>
      Nearby finds other devices by name and sends them files, folders and text. It needs no server, account or set-up.
    </p>
    <ul>
      <li>Drop files on a computer that runs Nearby or LocalSend, or show a phone a code to scan</li>
      <li>Between two computers that run Nearby, a broken transfer goes on where it stopped</li>
      <li>Whatever a transfer replaces goes to a trash, from which you can bring it back</li>
    </ul>
  </description>
  <launchable type="desktop-id">app.nearby.Nearby.desktop</launchable>
  <provides>
    <binary>nearby</binary>
  </provides>
  <requires>
    <display_length compare="ge">360</display_length>
  </requires>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="2.0.0" date="2026-12-31"/>
  </releases>
</component>
