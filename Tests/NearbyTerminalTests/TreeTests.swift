import Testing

@testable import NearbyTerminal

struct TreeTests {
  private struct Item: TreeItem {
    let path: String

    var label: [UInt8] { Array(path.split(separator: "/").last!.utf8) }
    var isFolder: Bool { path.hasSuffix("/") }
    var detail: TerminalText { "1 kB" }
  }

  private let down = "\u{1B}[B"
  private let left = "\u{1B}[D"

  private func tree(maximum: Int = 9) -> TreeDialog<Item> {
    TreeDialog(["b", "A", "z/"].map(Item.init), named: "attic", verb: "fetch", maximum: maximum) { _ in }
  }

  private func listing(_ folder: String, _ paths: [String]?) -> TreeListing<Item> {
    TreeListing(of: Item(path: folder), paths?.map(Item.init))
  }

  @Test func enterOpensAFolderUnlessItIsMarked() {
    var dialog = tree()
    #expect(dialog.type(" ") == nil)
    #expect(
      dialog.shown(columns: 30) == [
        "attic/  1 of 3, 1 marked", "> [x] z/                 1 kB", "  [ ] A                  1 kB",
        "  [ ] b                  1 kB", "enter fetch, space mark",
      ])
    var unmarked = dialog
    #expect(dialog.type("\r") == .success([Item(path: "z/")]))
    #expect(unmarked.type(" \r") == nil && unmarked.level.listing.folder == Item(path: "z/"))
  }

  @Test func whatIsTypedWhileAFolderIsListedFiltersItAndChoosesNothing() {
    var dialog = tree()
    #expect(dialog.type(down + " \u{1B}[H\rY\r") == nil)
    dialog.take(listing("z/", ["z/x", "z/y"]))
    #expect(dialog.type(" \r") == .success([Item(path: "A"), Item(path: "z/y")]))
  }

  @Test func aListingThatComesAfterTheUserHasLeftIsDropped() {
    var dialog = tree()
    dialog.type("\r" + left)
    dialog.take(listing("z/", ["z/x"]))
    #expect(dialog.level.visible.count == 3)
  }

  @Test func marksStayWithinOneFetch() {
    var dialog = tree(maximum: 2)
    dialog.type(down + " \u{1B}[H\r")
    dialog.take(listing("z/", ["z/A", "z/x", "z/y"]))
    dialog.type(" ")
    #expect(dialog.complaint?.plain == "Another of that name is marked.")
    dialog.type(down + " " + down + " ")
    #expect(dialog.marked.map(\.path) == ["A", "z/x"] && dialog.complaint != nil)
  }
}
