<islands>
  <island sea="Pacific" area="1.5">North</island>
  <island sea="Indian" area="12.25">South</island>
  <island sea="Pacific" area="0.75">East</island>
</islands>
