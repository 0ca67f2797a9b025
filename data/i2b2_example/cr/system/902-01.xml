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
<CAD id="DOC0" time="before DCT" indicator="mention" start="57" end="60" text="CAD" />
<CAD id="DOC1" time="during DCT" indicator="mention" start="57" end="60" text="CAD" />
<CAD id="DOC2" time="after DCT" indicator="mention" start="57" end="60" text="CAD" />
<MEDICATION id="DOC3" time="before DCT" type1="aspirin" type2="" start="71" end="78" text="aspirin" />
<MEDICATION id="DOC4" time="during DCT" type1="aspirin" type2="" start="71" end="78" text="aspirin" />
<MEDICATION id="DOC5" time="after DCT" type1="aspirin" type2="" start="71" end="78" text="aspirin" />
<HYPERLIPIDEMIA id="DOC6" time="before DCT" indicator="high LDL" start="86" end="109" text="LDL last spring was 162" />
<FAMILY_HIST id="DOC7" indicator="not present" />
<SMOKER id="DOC8" status="current" start="165" end="177" text="still smokes" />
</TAGS>
</root>
