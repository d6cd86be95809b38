/// `$XDG_CONFIG_HOME/nearby`, where the commands keep the identity, the known devices and `config`.
package struct SettingsFolder: Sendable {
  package let home: BytePath
  package let configHome: BytePath

  package var path: BytePath { configHome.appending("nearby") }

  /// The files in it that hold private keys.
  package var keyFiles: [BytePath] { [path.appending("identity"), path.appending("identity-localsend")] }

  package init() {
    // The specification says to ignore a relative path.
    let chosen = CurrentProcess.environment("XDG_CONFIG_HOME").map(BytePath.init).flatMap {
      $0.isAbsolute ? $0 : nil
    }
    // The last is what Debian gives accounts that have no home.
    let home = CurrentProcess.homeFolder ?? chosen?.parent ?? "/nonexistent"
    self.init(home: home, configHome: chosen ?? home.appending(".config"))
  }

  package init(home: BytePath, configHome: BytePath) {
    self.home = home
    self.configHome = configHome
  }
}
