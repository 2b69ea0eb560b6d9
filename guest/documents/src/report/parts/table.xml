<w:tblPr>
  <w:tblStyle w:val="ReportTable"/>
  <w:tblW w:w="{width}" w:type="dxa"/>
  <w:tblInd w:w="{indent}" w:type="dxa"/>
  <w:tblLayout w:type="fixed"/>
  <w:tblCellMar><w:left w:w="{margin}" w:type="dxa"/><w:right w:w="{margin}" w:type="dxa"/></w:tblCellMar>
  <w:tblLook w:val="0620" w:firstRow="1" w:lastRow="0" w:firstColumn="0" w:lastColumn="0" w:noHBand="1" w:noVBand="1"/>
</w:tblPr>
<w:tblGrid>{grid}</w:tblGrid>
