import NearbySystem
import NearbyTransfer

/// What the options ask of a receiver.
extension OptionValues {
  /// What a fetch that changes nothing asks for.
  var trialIntent: Offer.Intent { has(.mirror) ? .preview : .check }

  var intent: Offer.Intent {
    if has(.mirror) { return has(.check) ? .preview : .mirror }
    return has(.check) ? .check : has(.update) ? .update : .save
  }

  var features: Offer.Features {
    let all: [(option: Option, feature: Offer.Features)] = [
      (.backup, .backup), (.keepNewer, .keepNewer), (.checksum, .checksum), (.archive, .archive),
      (.force, .force),
    ]
    return Offer.Features(all.filter { has($0.option) }.map(\.feature))
  }

  var removalLimit: RemovalLimit { text(.maxDelete).map { Int($0).map(RemovalLimit.files) ?? .all } ?? .half }

  var removalLimitRule: (isBroken: Bool, message: String) {
    (
      bytes(.maxDelete) != nil && !has(.mirror),
      "--max-delete limits what a mirror removes, so it needs --mirror"
    )
  }

  /// Has a listing remember its disks, where a mirror may follow. A plain send has no use for that.
  func rememberDisks(in listing: inout Source.Options) {
    guard has(.mirror) || has(.update) || has(.share) else { return }
    listing.diskFile = LocalPath(raw: SettingsFolder().stateFolder.appending("source-disks"))
    // An update is forced for other reasons.
    let isTrial = has(.check) || has(.dryRun)
    listing.forgetsMissingDisks = has(.force) && !isTrial && (has(.mirror) || has(.share) || has(.watchPaths))
    listing.onlyLearnsDisks = !has(.mirror) || has(.force)
  }
}
