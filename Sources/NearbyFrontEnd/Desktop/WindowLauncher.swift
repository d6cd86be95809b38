import NearbySystem

/// The launcher of the window, which need not be installed.
package struct WindowLauncher: Sendable {
  /// Also the name of the launcher and of the icon.
  package static let applicationID: String = "app.nearby.Nearby"

  private let program: [UInt8]

  /// Looks where the desktop does.
  static func find() async -> WindowLauncher? {
    try? await withOwnThread(named: "nearby-launcher") { () -> WindowLauncher? in
      func setting(_ name: String) -> [UInt8]? {
        CurrentProcess.environment(name).flatMap { $0.isEmpty ? nil : $0 }
      }
      let own = setting("XDG_DATA_HOME") ?? SettingsFolder().home.appending(".local/share").bytes
      let shared = (setting("XDG_DATA_DIRS") ?? Array("/usr/local/share:/usr/share".utf8)).split(
        separator: 0x3A)
      let key = "Exec=".utf8
      for folder in [own] + shared.map(Array.init) {
        let file = SmallFile(BytePath(folder).appending(BytePath("applications/\(applicationID).desktop")))
        let lines = TextFile(decoding: (try? file.read()) ?? []).lines
        guard let line = lines.first(where: { $0.bytes.starts(with: key) }) else { continue }
        return WindowLauncher(program: Array(line.bytes.dropFirst(key.count).prefix { $0 != 0x20 }))
      }
      return nil
    }
  }

  func open(in session: DesktopSession) async throws {
    try await ChildProcess([program], variables: session.variables(), output: .discarded).start()
  }
}
