import NearbyTransfer

extension OptionValues {
  /// How the options ask for files to be saved.
  var inbox: Inbox.Options {
    let policies: [Inbox.ConflictPolicy] = [.rename, .overwrite, .skip]
    var settings = Inbox.Options()
    settings.conflictPolicy = policies.first { $0.description == choice(.onConflict) } ?? .rename
    settings.flushes = !has(.noSync)
    return settings
  }
}
