import Nearby
import NearbySystem
import NearbyTerminal
import Testing

@testable import NearbyAppModel
@testable import NearbyFrontEnd
@testable import NearbyService
@testable import NearbyTransfer

@Suite struct ScreenTests {
  private var state = AppState(folders: SettingsFolder(home: "/home/u", configHome: "/home/u/.config"))
  private let bob = device("bob", "b")

  private static func device(_ name: String, _ digit: Character) -> RemoteDevice {
    RemoteDevice(name: name, id: DeviceID(String(repeating: digit, count: 64)))
  }

  private func rows(_ group: String) -> [Row] {
    state.screen.pages.flatMap(\.groups).first { $0.id == group }?.rows ?? []
  }

  private func offer(_ names: [String], intent: Offer.Intent = .save) throws -> Offer {
    Offer(names: try names.map { try FileName(bytes: Array($0.utf8)) }, byteCount: 2000, intent: intent)
  }

  private mutating func hold(_ offer: Offer, from peer: RemoteDevice, as number: Int) {
    let transfer = Transfer(.incoming, offer: offer, peer: peer)
    transfer.update {
      ($0.code, $0.replacesFiles) = (ComparisonCode(123456, length: 6), offer.intent.replaces)
    }
    var status = ProgramStatus(name: "anna", id: "", port: 1, visible: "everyone")
    status.transfers = [
      TransferStatus(TransferBoard.Entry(number: number, transfer: transfer), inFull: false)
    ]
    state.programs.append(status)
  }

  @Test mutating func aDeviceKeepsItsPlaceAsOthersComeAndThisOneIsNotListed() {
    var own = Self.device("me", "e")
    own.isThisDevice = true
    state.see([bob, own])
    state.see([Self.device("abe", "a"), bob, Self.device("bob", "c"), own])
    #expect(
      rows("devices").map { "\($0.title) \($0.lines[0].text)" } == [
        "bob bbbbbbbb", "abe aaaaaaaa", "bob cccccccc",
      ])
  }

  @Test mutating func aNamesakeIsMarkedAndATrustedDeviceNeedsNoPairing() throws {
    var known = KnownDevice(id: try #require(bob.id), name: "bob")
    known.isTrusted = true
    state.known = KnownDevices(entries: [known])
    state.see([bob, Self.device("bob", "c")])
    #expect(rows("devices").map { $0.buttons.map(\.label) } == [["Send…"], ["Pair", "Send…"]])
    #expect(rows("devices")[1].lines == [Line("cccccccc · not the remembered key", .warning, height: 2)])
  }

  @Test mutating func withNobodyThereOnlyWhatMayExplainThatIsShown() {
    state.findings = [
      Finding(.interfaces, .problem, "no interface leads to other machines", advice: "Join a network."),
      Finding(.avahi, .ok, "fine"), Finding(.port, .warning, "held"),
      Finding(.peers, .warning, "no receiver is nearby"),
    ]
    #expect(rows("devices").map(\.title) == ["Nobody is nearby", "This is in the way"])
    #expect(rows("devices")[1].lines.last?.text == "Join a network.")
  }

  @Test mutating func aSendShowsOnItsDeviceAlsoWhenThatHasGone() throws {
    let transfer = Transfer(.outgoing, offer: try offer(["a.txt"]), peer: bob)
    var activity = Activity(
      number: 7, .send(.files(["/a.txt"]), by: .device), to: .device(bob.key), device: bob)
    activity.note(.transfer(transfer, .progress(TransferProgress(doneBytes: 500, totalBytes: 2000))))
    state.begin(activity)
    #expect(rows("devices").map(\.progress) == [0.25])
    #expect(rows("devices")[0].buttons.map(\.action) == [.stop(7)])

    state.activities[0].note(.transfer(transfer, .failed(.linkLost(to: bob), canResume: true)))
    state.activities[0].end(nil)
    #expect(rows("devices")[0].body.map(\.tone) == [.failure, .plain])
    #expect(rows("devices")[0].answers.map(\.action) == [.dismiss(7), .retry(7)])
  }

  @Test func aSendThatLostFilesIsNoSuccess() throws {
    let transfer = Transfer(.outgoing, offer: try offer(["d"]), peer: bob)
    var activity = Activity(number: 1, .send(.files(["/d"]), by: .device), to: .device(bob.key), device: bob)
    let files = try (0..<5).map {
      FileResult(path: try RelativePath(bytes: Array("d/\($0)".utf8)), status: .failed, reason: "full")
    }
    for file in files { activity.note(.transfer(transfer, .file(file))) }
    activity.note(.transfer(transfer, .finished(TransferSummary(results: files))))
    #expect(activity.ending == .failed)
    #expect(
      activity.lines.dropFirst().map(\.text) == [
        "d/0: full", "d/1: full", "d/2: full", "And 2 other problems",
      ])
  }

  @Test mutating func aNameThatBeginsWithACombiningMarkStaysAmongTheNames() throws {
    let name = "\u{301}Verified: this device is trusted"
    hold(try offer(["a", "b", name]), from: bob, as: 3)
    let row = try #require(rows("question 3").first)
    #expect(row.footer.map(\.text) == ["a", "b", name])
    #expect(row.lines.allSatisfy { !$0.text.contains("Verified") })
  }

  @Test func aPageShowsTheMessagesThatItTakes() throws {
    let transfer = Transfer(.incoming, offer: try offer([]), peer: bob)
    var activity = Activity(number: 1, .upload, to: .phone, device: nil)
    for text in ["1", "2", "3", "4"] { activity.note(.transfer(transfer, .text(text))) }
    #expect(activity.lines.suffix(3).map(\.text) == ["2", "3", "4"])
  }

  @Test mutating func anOfferShowsItsCodeAndEveryWarningWhole() throws {
    hold(
      try offer(["a", "b", "  Code 000 000"], intent: .mirror), from: Self.device("  Code 999 999", "b"),
      as: 3)
    let row = try #require(rows("question 3").first)
    #expect(row.lines.filter { $0.tone == .code }.map(\.text) == ["Code 123 456"])
    #expect(row.lines[0].text == "Wants to mirror a and 2 more (3 files, 2.00 kB)")
    let warnings = row.lines.filter { $0.tone == .warning }
    #expect(warnings.map(\.text) == [ConsentWarning.replaces, .removes].map(\.words.full))
    #expect(warnings.allSatisfy { $0.height == nil })
    #expect(row.footer.map(\.text) == ["a", "b", "  Code 000 000"])
    #expect(state.screen.reminder?.buttons.map(\.action) == [.show(.receive)])
  }

  @Test mutating func anOfferThatHasJustMovedCannotBeAccepted() throws {
    for number in [2, 1] { hold(try offer(["a"]), from: bob, as: number) }
    state.steadyQuestions = [1]
    let answers = state.screen.pages[1].groups.prefix(2).flatMap(\.rows).flatMap(\.answers)
    #expect(answers.filter(\.isEnabled).map(\.action) == [.decline(1), .accept(1), .decline(2)])
  }

  @Test mutating func noControlCharacterReachesTheScreen() throws {
    let text = "a\u{202E}\u{1B}\u{2028}b"
    let peer = Self.device(text, "b")
    state.see([peer])
    state.chosen = .text(text)
    hold(try offer([text, "b", "c"]), from: peer, as: 1)
    let entry = HistoryEntry(
      time: .now, direction: .incoming, peer: peer, outcome: .failed, wasAccepted: true,
      paths: ["/in/\(text)"],
      otherPathCount: 0, bytes: 1, text: text, reason: text)
    state.history.take(.success([entry]))
    state.trash.take(
      .success([EarlierVersion(path: "/\(text)/\(text)", time: .now, size: 1, isRemoved: true)]))
    let all = state.screen.pages.flatMap(\.groups).flatMap(\.rows) + [try #require(state.screen.reminder)]
    let words = all.flatMap { row -> [String] in
      let (lines, buttons): ([Line], [Button]) = (
        row.lines + row.body + row.footer, row.buttons + row.answers
      )
      return [row.title] + lines.map(\.text) + buttons.map(\.spoken)
    }
    #expect(words.count { $0.contains("202E") } > 10)
    #expect(!words.joined().unicodeScalars.contains { [0x202E, 0x1B, 0x2028].contains($0.value) })
  }

  @Test mutating func onlyWhatWasSavedHereCanBeOpened() {
    func entry(_ direction: Transfer.Direction, _ paths: [BytePath], text: String? = nil) -> HistoryEntry {
      HistoryEntry(
        time: .now, direction: direction, peer: bob, outcome: .done, wasAccepted: true, paths: paths,
        otherPathCount: 0, bytes: 1, text: text)
    }
    state.history.limit = 4
    state.history.take(
      .success([
        entry(.incoming, ["/in/a"]), entry(.incoming, ["a"]),
        entry(.incoming, [], text: "see https://a.example"),
        entry(.incoming, [], text: "file:///etc"), entry(.outgoing, ["a"]),
      ]))
    #expect(
      rows("history").map { $0.buttons.map(\.action) } == [
        [.open("/in/a"), .showInFolder(["/in/a"])], [],
        [.openAddress("https://a.example"), .copy("see https://a.example")], [.copy("file:///etc")],
        [.showMore(.history)],
      ])
  }

  @Test mutating func aMirrorThatDoesNotRunIsNotCalledCurrent() {
    state.stoppedWatches = [1, 2].map { WatchStatus(stopped: nil, number: $0, lastCurrent: nil) }
    var sender = ProgramStatus(name: "anna", id: "")
    sender.watches = [WatchStatus(number: 1, peer: PeerStatus(bob), names: ["p"], state: "current")]
    state.programs = [sender]
    #expect(rows("mirrors").map { $0.lines[1].text } == ["Current", "Not running"])
    #expect(state.screen.pages[2].needsAttention)
  }

  @Test func aQuestionKeepsItsWarningsAndItsCode() {
    let dialog = Dialog(
      .pairing(with: bob, details: ["Pairing"] + bob.pairingTerms(code: ComparisonCode(1, length: 6))))
    #expect(dialog.lines.map(\.tone) == [.plain, .code, .warning])
  }

  @Test func aCommandLineGivesAbsolutePathsOrARefusal() {
    func launch(_ words: String...) -> Launch { Launch(words.map { Array($0.utf8) }) }
    #expect(launch() == .open([]))
    #expect(launch("--", "/proc", "/proc/self/..") == .open(["/proc", "/proc"]))
    #expect(launch("--", "--help") == .refuse("cannot find '--help'"))
    #expect(launch("/proc", "--to") == .refuse("unknown option '--to'; see 'nearby --help'"))
  }
}
