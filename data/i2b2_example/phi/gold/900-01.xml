<?xml version="1.0" encoding="UTF-8" ?>
<root>
<TEXT><![CDATA[
Record date: 2084-03-09

Larkfield Family Practice
Orla Venn, 61, is a retired baker seen for type 2 diabetes. A1c today is 8.1.
She takes metformin twice a day. BP 152/94.
She smokes a pack of cigarettes a day. No early heart disease in the family.

Tobias Marsh, MD
]]></TEXT>
<TAGS>
<DATE id="P0" start="14" end="24" text="2084-03-09" TYPE="DATE" />
<LOCATION id="P1" start="26" end="51" text="Larkfield Family Practice" TYPE="HOSPITAL" />
<NAME id="P2" start="52" end="61" text="Orla Venn" TYPE="PATIENT" />
<AGE id="P3" start="63" end="65" text="61" TYPE="AGE" />
<PROFESSION id="P4" start="80" end="85" text="baker" TYPE="PROFESSION" />
<NAME id="P5" start="252" end="264" text="Tobias Marsh" TYPE="DOCTOR" />
</TAGS>
</root>
