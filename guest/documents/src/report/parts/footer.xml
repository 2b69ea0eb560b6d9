<w:p>
  <w:pPr><w:pStyle w:val="Footer"/></w:pPr>
  <w:fldSimple w:instr=" PAGE "><w:r><w:t>1</w:t></w:r></w:fldSimple>
</w:p>
