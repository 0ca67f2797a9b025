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
<HYPERTENSION id="DOC0" time="before DCT" indicator="mention" start="85" end="97" text="hypertension" />
<HYPERTENSION id="DOC1" time="during DCT" indicator="mention" start="85" end="97" text="hypertension" />
<HYPERTENSION id="DOC2" time="after DCT" indicator="mention" start="85" end="97" text="hypertension" />
<MEDICATION id="DOC3" time="before DCT" type1="ACE inhibitor" type2="diuretic" start="102" end="117" text="lisinopril/HCTZ" />
<MEDICATION id="DOC4" time="during DCT" type1="ACE inhibitor" type2="diuretic" start="102" end="117" text="lisinopril/HCTZ" />
<MEDICATION id="DOC5" time="after DCT" type1="ACE inhibitor" type2="diuretic" start="102" end="117" text="lisinopril/HCTZ" />
<SMOKER id="DOC6" status="never" start="138" end="150" text="never smoked" />
<FAMILY_HIST id="DOC7" indicator="present" start="156" end="187" text="father had a heart attack at 49" />
<CAD id="DOC8" time="before DCT" indicator="event" start="169" end="187" text="heart attack at 49" />
</TAGS>
</root>
