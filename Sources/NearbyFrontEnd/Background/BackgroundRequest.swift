import Nearby
package import NearbyService
import NearbySystem
import NearbyTransfer

/// What `nearsend --background` is asked to keep running, once a first pass has been through.
package struct BackgroundRequest: Sendable {
  /// What only chooses the receiver, or is meant for this once.
  private static let passing: [String] = [
    "to", "all", "yes", "wait", "timeout", "verify", "background", "force", "max-delete", "json",
  ]

  private let setup: Setup
  private let paths: [[UInt8]]

  private var given: OptionValues { setup.options }
  private var watches: BackgroundWatches { BackgroundWatches(in: setup.settings) }

  /// - Throws: When such a watch could not be kept.
  init(_ setup: Setup) async throws {
    let given = setup.options
    let isFleeting = { (path: [UInt8]) in
      path.starts(with: "/dev/fd/".utf8) || path == Array("-".utf8) || path == Array("/dev/stdin".utf8)
        || OptionValues.kind(of: path) == .pipe
    }
    try UsageError.checking([
      (!given.has(.watchPaths), "--background keeps a watch running, so it needs --watch"),
      (
        (given.operands + given.allBytes(.excludeFrom)).contains(where: isFleeting),
        "a background watch cannot read a pipe or standard input; save that as a file"
      ),
    ])
    try await ServiceManager.checkIsThere()
    (self.setup, paths) = (setup, given.operands.map { BytePath($0).absolute.bytes })
  }

  /// Starts a watch for the recipient of a first pass, and returns once it runs. Nil if that pass did not end.
  package func start(after pass: Transfer) async throws -> StatusItem? {
    guard case .success(let summary) = pass.result, let id = pass.peer.id else { return nil }
    let subject = [given.bytes(.into) ?? []] + paths.map { Self.plain($0) }.sorted().map(\.bytes)
    let earlier = watches.units.keys.compactMap(watches.watch).first {
      $0.peer.device.id == id && $0.subject == subject
    }
    let number = if let earlier { earlier.number } else { await TransferCounter(in: setup.settings).next() }
    let watch = BackgroundWatch(
      number: number, peer: PeerStatus(pass.peer),
      names: pass.offer.names.prefix(FrontEndLimits.namesShown).map(\.asText), subject: subject)
    if summary.isComplete { watches.note(number, wasCurrentAt: .now) }
    try await watches.start(watch, running: try command(of: number, to: id))
    let deadline = ContinuousClock.now + FrontEndLimits.unitStartWait
    while .now < deadline {
      let reports = await RunningProgram.all(.sender, in: setup.settings).reports(
        for: ControlRequest(.status, number: number))
      if let item = reports.flatMap(\.status.items).first { return item }
      try await Task.sleep(for: FrontEndLimits.watchPause)
    }
    throw NearbyError(
      .systemFailure,
      "watch \(number) is stored, but does not run; see: journalctl --user -u \(watch.unitName)")
  }

  private static func plain(_ path: [UInt8]) -> BytePath {
    BytePath(path).components.filter { $0 != "." }.reduce("/") { $0.appending($1) }
  }

  /// All goes through `env`, since only a unit's arguments can hold any text.
  private func command(of number: Int, to id: DeviceID) throws -> [[UInt8]] {
    let program = try BytePath("/proc/self/exe").resolved().parent.appending("nearsend")
    // A pattern may be a path as the shell finds it. Where that folder has gone, failing is better than leaking.
    let needsFolder =
      given.has(.excludeFrom)
      || given.allBytes(.exclude).contains { $0.dropLast().contains(BytePath.separator) }
    let settings: [(String, BytePath)] = [
      ("--chdir", needsFolder ? BytePath(".").absolute : "/"),
      (BackgroundWatch.variable, BytePath(String(number))),
      ("XDG_CONFIG_HOME", setup.settings.configHome), ("XDG_STATE_HOME", setup.settings.stateFolder.parent),
    ]
    // The intent may have come from `config`, which may change.
    let own = ["--to=\(id)", given.has(.mirror) ? "--mirror" : "--update", "--no-verify"]
    let typed = given.typedWords(without: Self.passing + (given.has(.mirror) ? ["mirror"] : ["update"])) {
      $0.value == .file ? BytePath($1).absolute.bytes : $1
    }
    return [Array("env".utf8)] + settings.map { Array("\($0)=".utf8) + $1.bytes } + [program.bytes]
      + own.map { Array($0.utf8) } + typed + paths
  }
}
