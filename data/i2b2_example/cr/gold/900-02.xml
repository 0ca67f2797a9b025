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
<CAD id="DOC0" time="before DCT" indicator="event">
  <CAD id="E0" start="66" end="91" text="heart attack in June 2085" time="before DCT" indicator="event" />
</CAD>
<DIABETES id="DOC1" time="before DCT" indicator="mention">
  <DIABETES id="E1" start="171" end="179" text="Diabetes" time="before DCT" indicator="mention" />
</DIABETES>
<DIABETES id="DOC2" time="during DCT" indicator="mention">
  <DIABETES id="E2" start="171" end="179" text="Diabetes" time="during DCT" indicator="mention" />
</DIABETES>
<DIABETES id="DOC3" time="after DCT" indicator="mention">
  <DIABETES id="E3" start="171" end="179" text="Diabetes" time="after DCT" indicator="mention" />
</DIABETES>
<MEDICATION id="DOC4" time="before DCT" type1="metformin" type2="">
  <MEDICATION id="E4" start="193" end="202" text="metformin" time="before DCT" type1="metformin" type2="" />
</MEDICATION>
<MEDICATION id="DOC5" time="during DCT" type1="metformin" type2="">
  <MEDICATION id="E5" start="193" end="202" text="metformin" time="during DCT" type1="metformin" type2="" />
</MEDICATION>
<MEDICATION id="DOC6" time="after DCT" type1="metformin" type2="">
  <MEDICATION id="E6" start="193" end="202" text="metformin" time="after DCT" type1="metformin" type2="" />
</MEDICATION>
<MEDICATION id="DOC7" time="after DCT" type1="statin" type2="">
  <MEDICATION id="E7" start="218" end="230" text="atorvastatin" time="after DCT" type1="statin" type2="" />
</MEDICATION>
<SMOKER id="DOC8" status="past">
  <SMOKER id="E8" start="125" end="137" text="quit smoking" status="past" />
</SMOKER>
<FAMILY_HIST id="DOC9" indicator="not present" />
</TAGS>
</root>
