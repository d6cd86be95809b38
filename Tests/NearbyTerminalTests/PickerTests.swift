import Testing

@testable import NearbyTerminal

struct PickerTests {
  private let up: String = "\u{1B}[A"
  private let down: String = "\u{1B}[B"

  private func items(_ names: [String]) -> [PickerItem<String>] {
    names.map { PickerItem($0, id: $0, title: TerminalText($0), detail: "10.0.0.\($0.count)") }
  }

  private func picker(_ names: [String], minimum: Int = 1, maximum: Int = 1) -> PickerDialog<String> {
    var dialog = PickerDialog<String>(Picker(title: "Send to", minimum: minimum, maximum: maximum))
    dialog.replaceItems(with: items(names))
    return dialog
  }

  @Test func showsMarksAndTheHighlight() {
    var dialog = picker(["laptop", "写真"], maximum: 2)
    dialog.type(" " + down)
    #expect(
      dialog.shown(columns: 50) == [
        "Send to  1 marked", "  [x] laptop  10.0.0.6", "> [ ] 写真    10.0.0.2",
        "up/down move, space mark, enter choose, esc cancel",
      ])
  }

  @Test func aStarMarksAllThatMatchAndThenNone() {
    var dialog = picker(["lab-1", "desk", "lab-2"], maximum: 3)
    #expect(dialog.type("lab*\n") == .success(["lab-1", "lab-2"]))
    dialog.type("*")
    #expect(dialog.marked.isEmpty)
    dialog = picker(["a", "b", "c"], maximum: 2)
    dialog.type("*")
    #expect(dialog.shown().last == "Choose at most 2.")
  }

  @Test func arrowsStopAtTheEnds() {
    var dialog = picker(["a", "b", "c"])
    #expect(dialog.type(up + down + down + down + up + "\n") == .success(["b"]))
  }

  @Test func typingFiltersAndEscapeClearsBeforeItCancels() {
    var dialog = picker(["Laptop", "Work Shop"])
    #expect(dialog.type("x\n") == nil)
    #expect(dialog.shown()[1] == "  Nothing matches")
    #expect(dialog.type("\u{1B}") == nil)
    #expect(dialog.type("k sHOP\n") == .success(["Work Shop"]))
    #expect(dialog.type("\u{1B}\u{1B}") == .failure(.dismissed))
  }

  @Test func rowsKeepTheirPlacesAsOthersArrive() {
    var dialog = picker([])
    #expect(dialog.type("\n") == nil)
    dialog.replaceItems(with: items(["m"]))
    dialog.replaceItems(with: items(["a", "m", "a"]))
    #expect(dialog.items.map(\.id) == ["m", "a"])
    #expect(dialog.type("\n") == .success(["m"]))
  }

  @Test func enterDoesNotChooseTheNeighbourOfARowThatLeft() {
    var dialog = picker(["a", "b"], maximum: 2)
    dialog.type(" ")
    dialog.replaceItems(with: items(["b"]))
    #expect(dialog.type("\n") == nil)
    #expect(dialog.type(down + "\n") == .success(["b"]))
  }

  @Test func theNumberChosenStaysWithinItsBounds() {
    var dialog = picker(["a", "b", "c"], minimum: 2, maximum: 2)
    #expect(dialog.type(" \n") == nil)
    #expect(dialog.shown().last == "Mark at least 2 with Space.")
    dialog.type(down + " " + down + " ")
    #expect(dialog.shown().last == "Choose at most 2.")
    #expect(dialog.type("\n") == .success(["a", "b"]))
  }

  @Test func aLongListScrollsWithTheHighlight() {
    var dialog = picker((1...40).map { "peer\($0)" })
    for number in 1...40 {
      let lines = dialog.shown(rows: 6)
      #expect(lines.count == 6 && lines.contains { $0.hasPrefix("> peer\(number) ") })
      dialog.type(down)
    }
  }
}
