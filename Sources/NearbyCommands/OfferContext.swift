import NearbyTransfer

extension Offer {
  /// The offer as it goes in an invitation's context, and as consent covers it.
  ///
  /// A message is content, not a description of it: it waits for the receiver's yes and for `--verify`.
  var asInvited: Offer {
    var offer = self
    if offer.text != nil { offer.text = "" }
    return offer
  }
}
