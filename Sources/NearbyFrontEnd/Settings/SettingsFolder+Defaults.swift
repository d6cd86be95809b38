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
  var downloadFolder: BytePath {
    let variable = "XDG_DOWNLOAD_DIR"
    if let folder = CurrentProcess.environment(variable) { return BytePath(folder) }
    let contents = (try? SmallFile(configHome.appending("user-dirs.dirs")).read()) ?? []
    for line in TextFile(decoding: contents).lines.reversed() where line.bytes.starts(with: variable.utf8) {
      guard case .setting(_, let value?) = try? ConfigLine(String(decoding: line.bytes, as: UTF8.self)) else {
        continue
      }
      if value.hasPrefix("$HOME/") { return home.appending(BytePath(value.utf8.dropFirst("$HOME/".count))) }
      if value.hasPrefix("/") { return BytePath(value) }
    }
    return home.appending("Downloads")
  }
}
