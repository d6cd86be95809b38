import Nearby
package import NearbySystem

/// Tells a window of all that it shows as that changes, by inotify and the control sockets. Nothing is polled.
package struct Lookout: Sendable {
  package enum Subject: Sendable { case settings, knownDevices, watches, history }

  private let settings: SettingsFolder

  package init(in settings: SettingsFolder) { self.settings = settings }

  /// Follows this user's receivers and senders as they come and go, and calls `changed` for each subject: at first,
  /// and when its file has been written. It runs until the task is cancelled.
  package func run(into latest: LatestReports, changed: @escaping @Sendable (Set<Subject>) -> Void)
    async throws
  {
    let events = try FolderEvents()
    for folder in ControlFolder.places(in: settings) + [settings.path] {
      _ = try? Folder.making(folder, permissions: 0o700, flushes: false)
      _ = try? events.watch(folder)
    }
    let followed = Locked<Set<BytePath>>([])
    try await withThrowingDiscardingTaskGroup { group in
      // Nil stands for any.
      var names: [BytePath?] = [nil]
      while true {
        if names.contains(where: Self.mayBeSocket) {
          for program in RunningProgram.all(in: settings)
          where followed.withLock({ $0.insert(program.socketName).inserted }) {
            group.addTask {
              await [program].follow(ControlRequest(.watch), into: latest)
              followed.withLock { _ = $0.remove(program.socketName) }
            }
          }
        }
        let subjects = Set(names.flatMap(Self.subjects))
        if !subjects.isEmpty { changed(subjects) }
        try await Task.sleep(for: FrontEndLimits.watchPause)
        try await events.wait()
        names = []
        while case let some = try events.take(), !some.isEmpty {
          names += some.map { if case .changed(_, let name, _) = $0 { name } else { nil } }
        }
      }
    }
  }

  private static func mayBeSocket(_ name: BytePath?) -> Bool {
    ControlFolder.Owner.allCases.contains { name?.description.hasSuffix($0.rawValue) ?? true }
  }

  private static func subjects(of name: BytePath?) -> [Subject] {
    switch name?.description {
    case nil: [.settings, .knownDevices, .watches, .history]
    case "config", "visibility": [.settings]
    case "known-devices": [.knownDevices]
    // Only a write has a journal. A reader closes the database too, and would wake itself.
    case "history.sqlite-journal": [.history]
    default: mayBeSocket(name) ? [.watches] : []
    }
  }
}
