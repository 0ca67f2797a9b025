<?xml version="1.0" encoding="UTF-8" ?>
<root>
<TEXT><![CDATA[
Record date: 2079-01-15

Renée Aldous is a 54 year old welder from Pell Harbor with hypertension, on lisinopril/HCTZ.
BMI is 33. She has never smoked. Her father had a heart attack at 49.
Specimen QX204 was sent for lipids.

Ines Okoro, NP
]]></TEXT>
<TAGS>
<DATE id="P0" start="14" end="24" text="2079-01-15" TYPE="DATE" />
<NAME id="P1" start="26" end="38" text="Renée Aldous" TYPE="PATIENT" />
<AGE id="P2" start="44" end="46" text="54" TYPE="AGE" />
<PROFESSION id="P3" start="56" end="62" text="welder" TYPE="PROFESSION" />
<LOCATION id="P4" start="68" end="79" text="Pell Harbor" TYPE="CITY" />
<AGE id="P5" start="185" end="187" text="49" TYPE="AGE" />
<NAME id="P6" start="226" end="236" text="Ines Okoro" TYPE="DOCTOR" />
</TAGS>
</root>
