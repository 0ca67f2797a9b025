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
<HYPERTENSION id="DOC0" time="before DCT" indicator="mention">
  <HYPERTENSION id="E0" start="85" end="97" text="hypertension" time="before DCT" indicator="mention" />
</HYPERTENSION>
<HYPERTENSION id="DOC1" time="during DCT" indicator="mention">
  <HYPERTENSION id="E1" start="85" end="97" text="hypertension" time="during DCT" indicator="mention" />
</HYPERTENSION>
<HYPERTENSION id="DOC2" time="after DCT" indicator="mention">
  <HYPERTENSION id="E2" start="85" end="97" text="hypertension" time="after DCT" indicator="mention" />
</HYPERTENSION>
<MEDICATION id="DOC3" time="before DCT" type1="ACE inhibitor" type2="diuretic">
  <MEDICATION id="E3" start="102" end="117" text="lisinopril/HCTZ" time="before DCT" type1="ACE inhibitor" type2="diuretic" />
</MEDICATION>
<MEDICATION id="DOC4" time="during DCT" type1="ACE inhibitor" type2="diuretic">
  <MEDICATION id="E4" start="102" end="117" text="lisinopril/HCTZ" time="during DCT" type1="ACE inhibitor" type2="diuretic" />
</MEDICATION>
<MEDICATION id="DOC5" time="after DCT" type1="ACE inhibitor" type2="diuretic">
  <MEDICATION id="E5" start="102" end="117" text="lisinopril/HCTZ" time="after DCT" type1="ACE inhibitor" type2="diuretic" />
</MEDICATION>
<OBESE id="DOC6" time="during DCT" indicator="BMI">
  <OBESE id="E6" start="119" end="128" text="BMI is 33" time="during DCT" indicator="BMI" />
</OBESE>
<SMOKER id="DOC7" status="never">
  <SMOKER id="E7" start="138" end="150" text="never smoked" status="never" />
</SMOKER>
<FAMILY_HIST id="DOC8" indicator="present">
  <FAMILY_HIST id="E8" start="156" end="187" text="father had a heart attack at 49" indicator="present" />
</FAMILY_HIST>
</TAGS>
</root>
