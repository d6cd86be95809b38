import Nearby
import NearbySystem

/// `$XDG_CONFIG_HOME/nearby`, which holds the identity, the known devices and `config`.
struct SettingsFolder: Sendable {
  private let configHome: BytePath
  private let home: BytePath

  var path: BytePath { configHome.appending("nearby") }

  init() throws {
    // The specification says to ignore a relative path.
    let chosen = CurrentProcess.environment("XDG_CONFIG_HOME").map(BytePath.init).flatMap {
      $0.isAbsolute ? $0 : nil
    }
    guard let home = CurrentProcess.homeFolder ?? chosen?.parent else {
      throw NearbyError(.systemFailure, "this user has no home folder; set HOME or XDG_CONFIG_HOME")
    }
    self.init(home: home, configHome: chosen ?? home.appending(".config"))
  }

  init(home: BytePath, configHome: BytePath) {
    self.home = home
    self.configHome = configHome
  }

  var identityPath: String {
    get throws {
      guard let text = String(validating: path.appending("identity").bytes, as: UTF8.self) else {
        throw NearbyError(.systemFailure, "\(path) is not UTF-8; set XDG_CONFIG_HOME to a folder that is")
      }
      return text
    }
  }

  var knownDevices: KnownDevicesStore { KnownDevicesStore(folder: path) }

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
