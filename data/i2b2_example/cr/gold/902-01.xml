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
<CAD id="DOC0" time="before DCT" indicator="mention">
  <CAD id="E0" start="57" end="60" text="CAD" time="before DCT" indicator="mention" />
</CAD>
<CAD id="DOC1" time="during DCT" indicator="mention">
  <CAD id="E1" start="57" end="60" text="CAD" time="during DCT" indicator="mention" />
</CAD>
<CAD id="DOC2" time="after DCT" indicator="mention">
  <CAD id="E2" start="57" end="60" text="CAD" time="after DCT" indicator="mention" />
</CAD>
<MEDICATION id="DOC3" time="before DCT" type1="aspirin" type2="">
  <MEDICATION id="E3" start="71" end="78" text="aspirin" time="before DCT" type1="aspirin" type2="" />
</MEDICATION>
<MEDICATION id="DOC4" time="during DCT" type1="aspirin" type2="">
  <MEDICATION id="E4" start="71" end="78" text="aspirin" time="during DCT" type1="aspirin" type2="" />
</MEDICATION>
<MEDICATION id="DOC5" time="after DCT" type1="aspirin" type2="">
  <MEDICATION id="E5" start="71" end="78" text="aspirin" time="after DCT" type1="aspirin" type2="" />
</MEDICATION>
<HYPERLIPIDEMIA id="DOC6" time="before DCT" indicator="high LDL">
  <HYPERLIPIDEMIA id="E6" start="86" end="109" text="LDL last spring was 162" time="before DCT" indicator="high LDL" />
</HYPERLIPIDEMIA>
<SMOKER id="DOC7" status="ever">
  <SMOKER id="E7" start="111" end="135" text="History of cigarette use" status="ever" />
</SMOKER>
<FAMILY_HIST id="DOC8" indicator="not present" />
</TAGS>
</root>
