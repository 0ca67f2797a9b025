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
<DIABETES id="DOC0" time="before DCT" indicator="mention" start="95" end="110" text="type 2 diabetes" />
<DIABETES id="DOC1" time="during DCT" indicator="mention" start="95" end="110" text="type 2 diabetes" />
<DIABETES id="DOC2" time="after DCT" indicator="mention" start="95" end="110" text="type 2 diabetes" />
<DIABETES id="DOC3" time="during DCT" indicator="A1C" start="112" end="128" text="A1c today is 8.1" />
<MEDICATION id="DOC4" time="before DCT" type1="metformin" type2="" start="140" end="149" text="metformin" />
<MEDICATION id="DOC5" time="during DCT" type1="metformin" type2="" start="140" end="149" text="metformin" />
<MEDICATION id="DOC6" time="after DCT" type1="metformin" type2="" start="140" end="149" text="metformin" />
<HYPERTENSION id="DOC7" time="during DCT" indicator="high bp" start="163" end="172" text="BP 152/94" />
<SMOKER id="DOC8" status="current" start="178" end="211" text="smokes a pack of cigarettes a day" />
<FAMILY_HIST id="DOC9" indicator="not present" />
</TAGS>
</root>
