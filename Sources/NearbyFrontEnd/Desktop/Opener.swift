import NearbyDBus
import NearbySystem

/// Opens what has arrived with the user's own programs, which outlive this one.
struct Opener: Sendable {
  private static let fileManager: BusInterface = BusInterface(
    "org.freedesktop.FileManager1", at: "/org/freedesktop/FileManager1")
  /// Desktops run or install these, whatever their mode.
  private static let programEndings: [String] = [
    ".desktop", ".kdelnk", ".appimage", ".jar", ".jnlp", ".exe", ".msi", ".bat", ".cmd", ".lnk", ".run",
    ".sh",
  ]
  /// Desktops also tell a file's kind by its contents.
  private static let programStarts: [String] = ["#!", "\u{7F}ELF", "MZ"]
  private static let launcherMarks: [String] = ["[Desktop Entry]", "[KDE Desktop Entry]", "[Desktop Action"]

  let session: DesktopSession

  /// Whether `path` is a folder or a document: no program, no launcher, and no link, which may lead to either.
  static func isSafeToOpen(_ path: BytePath) async -> Bool {
    let verdict = try? await withOwnThread(named: "nearby-opener") {
      let name = String(decoding: path.bytes, as: UTF8.self).lowercased()
      guard let status = try Folder.current.status(of: path),
        !programEndings.contains(where: { name.utf8.reversed().starts(with: $0.utf8.reversed()) })
      else { return false }
      guard status.kind == .file else { return status.kind == .folder }
      guard status.permissions & 0o111 == 0,
        let start = try SmallFile(path).read(upTo: DesktopLimits.sniffedBytes)
      else { return false }
      return !programStarts.contains { start.starts(with: $0.utf8) }
        && !launcherMarks.contains { mark in start.indices.contains { start[$0...].starts(with: mark.utf8) } }
    }
    return verdict ?? false
  }

  /// The file is looked at anew, as a later transfer may have replaced it.
  func open(_ path: BytePath) async throws {
    if await Self.isSafeToOpen(path) { try await launch(path.bytes) } else { try await showInFolder([path]) }
  }

  func open(address: String) async throws { try await launch(Array(address.utf8)) }

  /// Selects absolute `paths` in the file manager, or else just opens the folder that holds them.
  func showInFolder(_ paths: [BytePath]) async throws {
    guard let first = paths.first else { return }
    let addresses = paths.prefix(FrontEndLimits.namesShown).map { path in
      "file://" + path.components.map { "/" + PercentCoding.encode($0.bytes) }.joined()
    }
    do {
      _ = try await withTimeout(DesktopLimits.answerTime) {
        try await session.bus().call("ShowItems", of: Self.fileManager, .strings(addresses), .string(""))
      }
    } catch is BusError {
      try await launch(first.parent.bytes)
    }
  }

  private func launch(_ target: [UInt8]) async throws {
    try await ChildProcess(
      [Array("xdg-open".utf8), target], variables: session.variables(), output: .discarded
    ).start()
  }
}
