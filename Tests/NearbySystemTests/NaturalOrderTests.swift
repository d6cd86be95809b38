import NearbySystem
import Testing

@Test func namesSortByTheirNumbersInAnyLetterCase() {
  let names = [
    "", "9", "10", "a", "IMG_0", "IMG_02", "IMG_2", "img_2", "IMG_2a", "img_9", "IMG_10",
    "IMG_99999999999999999999999", "IMG_a", "z",
  ]
  #expect(names.reversed().sorted { NaturalOrder($0.utf8) < NaturalOrder($1.utf8) } == names)
}
