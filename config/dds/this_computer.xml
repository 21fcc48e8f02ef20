<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS profile for the demo and the tests: the shared memory of large_clouds.xml, with UDP
  and discovery kept to 127.0.0.1.
-->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>cloud_memory</transport_id>
        <type>SHM</type>
        <segment_size>50331648</segment_size>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>localhost</transport_id>
        <type>UDPv4</type>
        <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
        <maxInitialPeersRange>24</maxInitialPeersRange>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="umpcd_this_computer" is_default_profile="true">
      <rtps>
        <useBuiltinTransports>false</useBuiltinTransports>
        <userTransports>
          <transport_id>cloud_memory</transport_id>
          <transport_id>localhost</transport_id>
        </userTransports>
        <!-- With both lists given, Fast DDS adds no multicast address of its own. -->
        <builtin>
          <initialPeersList>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </initialPeersList>
          <metatrafficUnicastLocatorList>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </metatrafficUnicastLocatorList>
        </builtin>
      </rtps>
    </participant>
  </profiles>
</dds>
