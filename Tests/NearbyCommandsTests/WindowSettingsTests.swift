import FoundationEssentials
import Nearby
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer
import Testing

@testable import NearbyFrontEnd

@Suite struct ConfigEditTests {
  private func edited(_ text: String, _ option: Option, _ value: String, isShared: Bool = false) throws
    -> String
  {
    var edit = ConfigEdit(Array(text.utf8))
    try edit.set(option, to: value, isShared: isShared)
    return String(decoding: edit.contents, as: UTF8.self)
  }

  @Test(arguments: [
    ("", "[nearrecv]\ndir = /new\n"),
    ("# mine\nlimit = 1M", "# mine\nlimit = 1M\n\n[nearrecv]\ndir = /new\n"),
    ("\tDIR: '/a # b'   # why\n# dir = /x\n", "\tdir = /new   # why\n# dir = /x\n"),
    ("\u{FEFF}dir = /old\r\n; end\r\n", "\u{FEFF}dir = /new\r\n; end\r\n"),
    (
      "[nearrecv]\rcopy\r\r# sending\r[nearsend]\r", "[nearrecv]\rcopy\rdir = /new\r\r# sending\r[nearsend]\r"
    ),
    (
      "[NearRecv]\ndir = /a\ndir = /b\n[all]\ndir = /c\n",
      "[NearRecv]\ndir = /a\ndir = /new\n[all]\ndir = /c\n"
    ),
    ("[nearget]\ndir = /a\n", "[nearget]\ndir = /a\n\n[nearrecv]\ndir = /new\n"),
  ])
  func onlyTheLineThatCountsChanges(before: String, after: String) throws {
    #expect(try Array(edited(before, .dir, "/new").utf8) == Array(after.utf8))
  }

  @Test func aNameHoldsForEveryCommandAndLeavesASectionItsComment() throws {
    #expect(
      try edited("# top\n\n# sending\n[nearsend]\n", .name, "a", isShared: true)
        == "# top\nname = a\n\n# sending\n[nearsend]\n")
    #expect(try edited("radio\n[nearsend]\n", .name, "a", isShared: true) == "radio\nname = a\n[nearsend]\n")
  }

  @Test func aSwitchReplacesItsOpposite() throws {
    #expect(try edited("no-localsend # not yet\n", .localSend, "yes") == "localsend = yes # not yet\n")
  }

  @Test(arguments: ["a #1", "Anna's", "\"a\"", "'a' #", "a\\", "a # b\\", " a ", "#", "“a”", "a \" ' #"])
  func anyValueIsReadBackAsItWasMeant(value: String) throws {
    let line = try edited("name = old # it's \"mine\"", .name, value)
    #expect(try ConfigLine(line) == .setting(key: "name", value: value))
    #expect(line.hasSuffix(" # it's \"mine\""))
  }

  @Test func aValueCannotAddALine() {
    #expect(throws: UsageError.self) { try edited("", .dir, "/a\nyes") }
  }

  @Test func otherEncodingsStay() throws {
    var latin = ConfigEdit([0x23, 0xE9, 0x0A] + "name = a".utf8)
    try latin.set(.name, to: "b")
    #expect(latin.contents == [0x23, 0xE9, 0x0A] + "name = b".utf8)
    func wide(_ text: String) -> [UInt8] {
      [0xFF, 0xFE] + text.utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] }
    }
    var edit = ConfigEdit(wide("# é\r\nname = a\r\n"))
    try edit.set(.name, to: "ż")
    #expect(edit.contents == wide("# é\r\nname = ż\r\n"))
  }
}

@Suite final class WindowSettingsTests {
  private struct Nobody: User {
    let canAsk = false
    func agrees(to question: Question) -> Bool { false }
    func secret(askedBy prompt: TerminalText) -> String? { nil }
    func tell(_ text: TerminalText) {}
    func warn(_ sentence: String) {}
  }

  private let home = FileManager.default.temporaryDirectory.path + "/nearby-window-\(UUID())"
  private var settings: SettingsFolder { SettingsFolder(home: BytePath(home), configHome: BytePath(home)) }

  deinit { try? FileManager.default.removeItem(atPath: home) }

  private func write(_ text: String, to name: String) throws {
    try SmallFile(BytePath("\(home)/\(name)")).replace(with: Array(text.utf8))
  }

  @Test func aLinkedConfigStaysALinkWithItsMode() async throws {
    try write("# mine\n", to: "nearby/dotfile")
    try Folder.current.setPermissions(of: "\(home)/nearby/dotfile", to: 0o644)
    try FileManager.default.createSymbolicLink(
      atPath: home + "/nearby/config", withDestinationPath: "dotfile")
    try settings.store(.name(" desk "))
    try settings.store(.folder("\(home)/nearby"))
    let target = try String(contentsOfFile: home + "/nearby/dotfile", encoding: .utf8)
    #expect(target == "# mine\nname = desk\n\n[nearrecv]\ndir = ~/nearby\n")
    #expect(try Folder.current.status(of: "\(home)/nearby/dotfile")?.permissions == 0o644)
    #expect(
      try await ReceiverSettings(in: settings, for: Nobody()) == .init(name: "desk", folder: "\(home)/nearby")
    )
  }

  @Test(arguments: [
    ReceiverSettings.Change.name(""), .name(String(repeating: "é", count: 32)), .folder("/no/such"),
  ])
  func whatWouldStopTheReceiverIsNotStored(change: ReceiverSettings.Change) {
    #expect(throws: UsageError.self) { try self.settings.store(change) }
    #expect(!FileManager.default.fileExists(atPath: home))
  }

  @Test func aDropIsAPlainSendWhateverTheDefaultsOfNearsend() async throws {
    try write("[nearsend]\nupdate\narchive\ninto = x\nto = attic\nlimit = 5k\n", to: "nearby/config")
    let (_, options) = try await Setup(forWindowIn: settings, for: Nobody()).sending(
      .files(["/a"]), by: .device)
    #expect(options.transfer.intent == .save && options.transfer.features.isEmpty)
    #expect(options.transfer.folder == nil && !options.removesSource)
    #expect(options.transfer.rateLimit == 5000)
  }

  @Test(arguments: [
    ("loaded active running enabled", ReceiverUnit.State.on(lasts: true)),
    ("loaded active running disabled", .on(lasts: false)), ("loaded inactive dead enabled", .off),
    ("loaded activating auto-restart enabled", .failing), ("loaded failed failed enabled", .failing),
    ("loaded failed failed disabled", .off), ("not-found inactive dead -", .notInstalled),
  ])
  func systemdsWordsBecomeOneState(words: String, state: ReceiverUnit.State) {
    let word = words.split(separator: " ").map(String.init)
    #expect(ReceiverUnit.State(load: word[0], active: word[1], detail: word[2], file: word[3]) == state)
  }
}
