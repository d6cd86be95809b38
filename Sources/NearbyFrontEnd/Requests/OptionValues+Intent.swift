import NearbyTransfer

/// What the options ask of a receiver.
extension OptionValues {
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
}
