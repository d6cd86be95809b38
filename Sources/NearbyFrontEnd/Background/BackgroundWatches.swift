import Nearby
package import NearbySystem

/// This user's background watches. Their units lie with the settings, and systemd holds links to them. It blocks.
package struct BackgroundWatches: Sendable {
  private static let stateHeading: String = "nearby-last-current 1 "

  private let settings: SettingsFolder

  private var folder: BytePath { settings.path.appending("watches") }

  package init(in settings: SettingsFolder) { self.settings = settings }

  /// The units, by their numbers.
  var units: [Int: BytePath] {
    let names = (try? Folder.current.openFolder(folder, followingLink: true).names()) ?? []
    return names.reduce(into: [:]) { units, name in
      if let number = BackgroundWatch.number(ofUnit: name) { units[number] = folder.appending(name) }
    }
  }

  /// Nil if its unit cannot be read.
  func watch(_ number: Int) -> BackgroundWatch? {
    guard let unit = units[number], let contents = try? SmallFile(unit).read() else { return nil }
    return BackgroundWatch(number: number, unit: contents)
  }

  /// Those that are missing from `reports`.
  package func stopped(besides reports: [RunningProgram.Report]) -> [StatusItem] {
    let running = Set(reports.flatMap(\.status.items).map(\.number))
    return units.keys.sorted().filter { !running.contains($0) }.map {
      .watch(WatchStatus(stopped: watch($0), number: $0, lastCurrent: lastCurrent(of: $0)))
    }
  }

  /// Stores the unit, and has it run now and from each login on.
  func start(_ watch: BackgroundWatch, running command: [[UInt8]]) async throws {
    let (name, isNew) = (BytePath(watch.unitName), units[watch.number] == nil)
    let unit = folder.appending(name)
    try SmallFile(unit).replace(with: Array(watch.unit(running: command).utf8))
    do {
      try await ServiceManager.run("enable", unit)
      try await ServiceManager.run("restart", name)
    } catch {
      if isNew { await withoutCancellation { _ = try? await remove(watch.number) } }
      throw error
    }
  }

  /// Stops a watch, and leaves nothing of it. One that removes itself is not `stopping`, since it ends anyway.
  ///
  /// - Returns: What it was, or nil if no background watch has that number.
  package func remove(_ number: Int, stopping: Bool = true) async throws -> StatusItem? {
    guard let unit = units[number], let name = unit.lastComponent else { return nil }
    let status = WatchStatus(stopped: watch(number), number: number, lastCurrent: nil)
    try await ServiceManager.checkIsThere()
    // Each of these fails for a unit that was disabled by hand.
    if stopping { try? await ServiceManager.run("stop", name) }
    try? await ServiceManager.run("reset-failed", name)
    try? await ServiceManager.run("disable", name)
    if stopping, (try? await ServiceManager.run("is-active", name)) != nil {
      throw NearbyError(.systemFailure, "\(name) goes on running; see: systemctl --user status \(name)")
    }
    try Folder.current.removeFile(unit)
    try? Folder.current.removeFile(stateFile(of: number).path)
    try await ServiceManager.run("daemon-reload")
    return .watch(status)
  }

  // MARK: What outlasts a restart

  /// In seconds since 1970. The file is one line: `nearby-last-current 1 SECONDS`.
  func lastCurrent(of number: Int) -> Int64? {
    let line = String(decoding: (try? stateFile(of: number).read()) ?? [], as: UTF8.self).trimmed
    return line.hasPrefix(Self.stateHeading) ? Int64(line.dropFirst(Self.stateHeading.count)) : nil
  }

  func note(_ number: Int, wasCurrentAt time: Timestamp) {
    try? stateFile(of: number).replace(with: Array("\(Self.stateHeading)\(time.seconds)\n".utf8))
  }

  private func stateFile(of number: Int) -> SmallFile {
    SmallFile(settings.stateFolder.appending(BytePath("watch-\(number)")))
  }
}
