/// `$XDG_CONFIG_HOME/nearby`, where the commands keep the identity, the known devices and `config`.
package struct SettingsFolder: Sendable {
  /// The files in it that hold keys, and are never sent.
  package enum KeyFile: String, CaseIterable, Sendable {
    case identity
    case localSendCertificate = "identity-localsend"
    case pageCertificate = "identity-web"
    case uploadPageToken = "web-token-receive"
    case sharePageToken = "web-token-share"

    package func path(in folder: BytePath) -> BytePath { folder.appending(BytePath(rawValue)) }
  }

  package let home: BytePath
  package let configHome: BytePath

  package var path: BytePath { configHome.appending("nearby") }

  package var keyFiles: [BytePath] { KeyFile.allCases.map { $0.path(in: path) } }

  /// `$XDG_STATE_HOME/nearby`, for what the commands record as they work.
  package var stateFolder: BytePath {
    (Self.folder(in: "XDG_STATE_HOME") ?? home.appending(".local/state")).appending("nearby")
  }

  /// `$XDG_RUNTIME_DIR/nearby`, for sockets. Nil outside a login session.
  package var runtimeFolder: BytePath? { Self.folder(in: "XDG_RUNTIME_DIR")?.appending("nearby") }

  package init() {
    let chosen = Self.folder(in: "XDG_CONFIG_HOME")
    // The last is what Debian gives accounts that have no home.
    let home = CurrentProcess.homeFolder ?? chosen?.parent ?? "/nonexistent"
    self.init(home: home, configHome: chosen ?? home.appending(".config"))
  }

  package init(home: BytePath, configHome: BytePath) {
    self.home = home
    self.configHome = configHome
  }

  /// The specification says to ignore a relative path.
  private static func folder(in variable: String) -> BytePath? {
    CurrentProcess.environment(variable).map(BytePath.init).flatMap { $0.isAbsolute ? $0 : nil }
  }
}
