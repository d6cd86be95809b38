import NearbySystem

/// Where a receiver saves.
extension SettingsFolder {
  var defaultInbox: BytePath { downloadFolder.appending("Nearby") }

  /// That of the background receiver, which runs in the home folder, given its option `dir`.
  func backgroundFolder(given dir: [UInt8]?) -> BytePath {
    let folder = dir.map { BytePath($0) } ?? defaultInbox
    return folder.isAbsolute ? folder : home.appending(folder)
  }
}
