import Nearby
package import NearbyService
package import NearbySystem

/// What only the front ends keep in, or beside, the settings folder.
extension SettingsFolder {
  package var identityPath: String {
    get throws { try LocalDevice.identityPath(in: path) }
  }

  package var knownDevices: KnownDeviceStore { KnownDeviceStore(folder: path) }

  /// What `config` adds to the options that were given.
  package func completing(_ given: OptionValues, for table: OptionTable) throws -> OptionValues {
    let options = given.has(.noConfig) ? given : given.over(try defaults(for: table))
    try options.checkFaults()
    return options
  }

  func defaults(for table: OptionTable) throws -> OptionValues {
    let file = path.appending("config")
    guard let contents = try SmallFile(file).read() else { return OptionValues() }
    let lines = try TextFile(decoding: contents).lines.map { line in
      // A comment may be in any encoding, but a guess at a value could name another folder or peer.
      let text = String(decoding: line.bytes, as: UTF8.self)
      guard text.utf8.elementsEqual(line.bytes) || (try? ConfigLine(text).isLegible) == true else {
        throw UsageError("\(file):\(line.number): this is not UTF-8; save the file as UTF-8")
      }
      return text
    }
    return try ConfigFile(lines: lines, path: file.description, home: home.bytes).defaults(for: table)
  }

  /// The folder that the desktop calls Downloads, in whatever language.
  var downloadFolder: BytePath { userFolder("XDG_DOWNLOAD_DIR") ?? home.appending("Downloads") }

  /// The same for Public.
  var publicFolder: BytePath {
    get throws(UsageError) {
      let folder = userFolder("XDG_PUBLICSHARE_DIR") ?? home.appending("Public")
      let advice = "or set XDG_PUBLICSHARE_DIR in \(configHome.appending("user-dirs.dirs"))"
      guard OptionValues.kind(of: folder.bytes) == .folder else {
        throw UsageError("there is no Public folder at '\(folder)'; make it, \(advice)")
      }
      // A desktop names the home folder to say that there is none.
      guard (try? folder.resolved()) != (try? home.resolved()) else {
        throw UsageError("this desktop has no Public folder; name another PATH, \(advice)")
      }
      return folder
    }
  }

  private func userFolder(_ variable: String) -> BytePath? {
    if let folder = CurrentProcess.environment(variable) { return BytePath(folder) }
    let contents = (try? SmallFile(configHome.appending("user-dirs.dirs")).read()) ?? []
    for line in TextFile(decoding: contents).lines.reversed() where line.bytes.starts(with: variable.utf8) {
      guard case .setting(_, let value?) = try? ConfigLine(String(decoding: line.bytes, as: UTF8.self)) else {
        continue
      }
      if value == "$HOME" { return home }
      if value.hasPrefix("$HOME/") { return home.appending(BytePath(value.utf8.dropFirst("$HOME/".count))) }
      if value.hasPrefix("/") { return BytePath(value) }
    }
    return nil
  }
}
