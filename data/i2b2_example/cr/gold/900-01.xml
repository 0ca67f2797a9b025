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
<DIABETES id="DOC0" time="before DCT" indicator="mention">
  <DIABETES id="E0" start="95" end="110" text="type 2 diabetes" time="before DCT" indicator="mention" />
</DIABETES>
<DIABETES id="DOC1" time="during DCT" indicator="mention">
  <DIABETES id="E1" start="95" end="110" text="type 2 diabetes" time="during DCT" indicator="mention" />
</DIABETES>
<DIABETES id="DOC2" time="after DCT" indicator="mention">
  <DIABETES id="E2" start="95" end="110" text="type 2 diabetes" time="after DCT" indicator="mention" />
</DIABETES>
<DIABETES id="DOC3" time="during DCT" indicator="A1C">
  <DIABETES id="E3" start="112" end="128" text="A1c today is 8.1" time="during DCT" indicator="A1C" />
</DIABETES>
<MEDICATION id="DOC4" time="before DCT" type1="metformin" type2="">
  <MEDICATION id="E4" start="140" end="149" text="metformin" time="before DCT" type1="metformin" type2="" />
</MEDICATION>
<MEDICATION id="DOC5" time="during DCT" type1="metformin" type2="">
  <MEDICATION id="E5" start="140" end="149" text="metformin" time="during DCT" type1="metformin" type2="" />
</MEDICATION>
<MEDICATION id="DOC6" time="after DCT" type1="metformin" type2="">
  <MEDICATION id="E6" start="140" end="149" text="metformin" time="after DCT" type1="metformin" type2="" />
</MEDICATION>
<HYPERTENSION id="DOC7" time="during DCT" indicator="high bp">
  <HYPERTENSION id="E7" start="163" end="172" text="BP 152/94" time="during DCT" indicator="high bp" />
</HYPERTENSION>
<SMOKER id="DOC8" status="current">
  <SMOKER id="E8" start="178" end="211" text="smokes a pack of cigarettes a day" status="current" />
</SMOKER>
<FAMILY_HIST id="DOC9" indicator="not present" />
</TAGS>
</root>
