<?xml version="1.0" encoding="UTF-8" ?>
<root>
<TEXT><![CDATA[
Record date: 2086-10-22

Orla Venn (MRN 7730412) returns after a heart attack in June 2085, treated at Dunmere General.
She quit smoking that month, after 40 pack-years. Diabetes is steady on metformin.
We will start atorvastatin tomorrow. Call 555-0142 with the lipid results.

Tobias Marsh, MD
]]></TEXT>
<TAGS>
<DATE id="P0" start="14" end="24" text="2086-10-22" TYPE="DATE" />
<NAME id="P1" start="26" end="35" text="Orla Venn" TYPE="PATIENT" />
<ID id="P2" start="41" end="48" text="7730412" TYPE="MEDICALRECORD" />
<DATE id="P3" start="82" end="91" text="June 2085" TYPE="DATE" />
<LOCATION id="P4" start="104" end="119" text="Dunmere General" TYPE="HOSPITAL" />
<CONTACT id="P5" start="246" end="254" text="555-0142" TYPE="PHONE" />
<NAME id="P6" start="280" end="292" text="Tobias Marsh" TYPE="DOCTOR" />
</TAGS>
</root>
