import NearbySystem
import NearbyTransfer

extension Invocation {
  /// How the options ask for files to be saved.
  var inbox: Inbox.Options {
    let policies: [Inbox.ConflictPolicy] = [.rename, .overwrite, .skip]
    var inbox = Inbox.Options()
    inbox.conflictPolicy = policies.first { $0.description == options.choice(.onConflict) } ?? .rename
    inbox.flushes = !options.has(.noSync)
    inbox.trashLifetime = options.time(.keepTrash) ?? inbox.trashLifetime
    inbox.stampFile = LocalPath(raw: settings.stateFolder.appending("stamps-1.sqlite"))
    inbox.namesUnchangedFiles = output.namesEveryFile
    return inbox
  }
}
