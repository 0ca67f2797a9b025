<?xml version="1.0" encoding="UTF-8" ?>
<root>
<TEXT><![CDATA[
Record date: 2091-07-02

Mr. Caspar Lund, 70, has known CAD and takes aspirin daily. LDL last spring was 162.
History of cigarette use; he would not say whether he still smokes.
Records were faxed from Wren & Tolley Clinic.

Ines Okoro, NP
]]></TEXT>
<TAGS>
<DATE id="P0" start="14" end="24" text="2091-07-02" TYPE="DATE" />
<NAME id="P1" start="30" end="41" text="Caspar Lund" TYPE="DOCTOR" />
<AGE id="P2" start="43" end="45" text="70" TYPE="AGE" />
<LOCATION id="P3" start="203" end="223" text="Wren &amp; Tolley Clinic" TYPE="HOSPITAL" />
<NAME id="P4" start="226" end="236" text="Ines Okoro" TYPE="DOCTOR" />
</TAGS>
</root>
