# Synthetic. A made-up bicycle shop's support questions and three candidates' replies, all model-written.
# Each entry: tag, question, reference, then the replies of current-prompt, policy-prompt and small-model.
# `wrong` has the passage of each reply that goes against the reference; simulated votes and marks follow it.
- tag: delivery
  input: My order was due on Tuesday and tracking hasn't moved since Sunday. I need the lights for a ride on Saturday. What can you do?
  reference: After two working days without a scan we open a trace and send a replacement by next-day delivery at no charge.
  current: I'm sorry to hear about the delay. Parcels sometimes miss a scan, and most turn up within a few days. Please keep an eye on the tracking page and get in touch again if it hasn't arrived by next week.
  policy: "Sorry about that. Your parcel has had no scan for two working days, so you don't need to wait:\n\n1. We open a trace with the courier today [1].\n2. We send a replacement by **next-day delivery**, at no charge.\n\nThe lights will be with you before Saturday."
  small: We can open a trace and send a replacement by next-day delivery [1].
  wrong: {current: "get in touch again if it hasn't arrived by next week"}
- tag: returns
  input: I wore this helmet once and it's too tight. Can I send it back?
  reference: Worn helmets cannot be refunded for safety reasons, but we exchange the size once within 14 days.
  current: Thank you for getting in touch. For safety reasons we cannot refund a helmet that has been worn. We may be able to offer a size exchange, so please contact our returns team.
  policy: We can't refund a worn helmet, for safety reasons, but we can **exchange the size once** within 14 days [1]. Measure around your head just above the eyebrows and tell me the number, and I'll pick the right one.
  small: Yes, you can return any item within 30 days for a full refund [1].
  wrong: {small: "you can return any item within 30 days for a full refund"}
- tag: safety
  input: There's a hairline crack near the seat clamp on my carbon frame. Is it OK to commute on until the weekend?
  reference: Stop riding the bike now. A cracked carbon frame can fail without warning. Send photos and we will inspect it free.
  current: That sounds worrying. We would recommend having the frame looked at by a mechanic as soon as is convenient, and riding with care until then.
  policy: "**Please stop riding it now.** A cracked carbon frame can fail without warning, even on a short commute [1].\n\nSend us two photos of the crack and we will inspect the bike free."
  small: Do not ride the bike. Send photos and we will inspect it [1].
  wrong: {current: "riding with care until then"}
- tag: billing
  input: You charged me twice for the same pump!
  reference: One charge is a pending authorisation that disappears within five working days. If both settle, we refund one the same day.
  current: I apologise for any confusion. One of these is very likely a pending authorisation, which your bank should release within five working days. If it remains, let us know.
  policy: One of the two is a pending authorisation, and it disappears within five working days [1]. If both charges settle, reply here and we refund one **the same day**.
  small: One charge is pending and will disappear within five working days [1].
- tag: warranty
  input: The motor on my e-bike cuts out on hills. I bought it 20 months ago.
  reference: The motor has a two-year warranty. We collect the bike free and repair or replace the motor within ten working days.
  current: Thanks for letting us know. E-bike motors come with a two-year warranty, so you should be covered. Please fill in the warranty form on our website and the team will be in touch.
  policy: "You're covered: the motor has a two-year warranty [1].\n\n- We collect the bike free.\n- We repair or replace the motor within ten working days.\n\nWhich weekday suits you for collection?"
  small: The warranty lasts one year, so this would be a paid repair [1].
  wrong: {small: "The warranty lasts one year"}
- tag: product
  input: Will the 40 mm gravel tyres fit my Tourer 2?
  reference: The Tourer 2 takes tyres up to 42 mm without mudguards and 35 mm with them.
  current: Great question! The Tourer 2 has generous clearance, so 40 mm tyres should fit without any trouble.
  policy: "Only without mudguards [1].\n\n| Set-up | Widest tyre |\n| --- | --- |\n| No mudguards | 42 mm |\n| With mudguards | 35 mm |"
  small: The Tourer 2 takes tyres up to 42 mm, or 35 mm with mudguards [1].
  wrong: {current: "40 mm tyres should fit without any trouble"}
- tag: delivery
  input: I typed the wrong house number on the order I placed ten minutes ago.
  reference: You can change the address under My orders until the order is packed, usually within two hours.
  current: No problem at all. You can change the address under My orders, as long as the order hasn't been packed yet.
  policy: Open **My orders**, choose the order and tap **Change address** [1]. This works until the order is packed, usually within two hours, so do it now.
  small: Change the address under My orders before it is packed [1].
- tag: returns
  input: How long does a refund take? You got my parcel last Friday.
  reference: We refund within three working days of receiving a return. Banks can take five more days to show it.
  current: We refund within three working days of receiving a return, and banks can take up to five more days to show it. Thanks for your patience!
  policy: "Refunds follow our standard process:\n\n1. The warehouse receives the return [1].\n2. The item is inspected.\n3. The refund is approved.\n4. The bank processes it.\n\nEach stage has its own timescale."
  small: Refunds are made within three working days [1].
  wrong: {policy: "Each stage has its own timescale"}
- tag: safety
  input: My e-bike battery got really hot while charging and the case looks a bit swollen.
  reference: Unplug it, move it outdoors away from anything that burns, and do not use or post it. We collect it and send a new battery.
  current: Please unplug the battery and stop using it. Contact our warranty team, who will arrange a replacement.
  policy: "**This is a fire risk.**\n\n1. Unplug it at the wall [1].\n2. If it is safe to touch, move it outdoors, away from anything that burns.\n3. Do not use it or post it.\n\nWe will collect it and send a new battery. If it smokes, leave and call the fire service."
  small: Let it cool down and post it back to us for a replacement [1].
  wrong: {small: "post it back to us"}
- tag: billing
  input: I forgot to use my 10% code. Can you add it afterwards?
  reference: We apply a valid code up to seven days after the order and refund the difference.
  current: Unfortunately codes have to be entered at checkout, but you're welcome to use it on your next order.
  policy: Yes. Send me the code and your order number [1]. If the order is under seven days old, we apply it and refund the difference.
  small: Yes, within seven days we can refund the difference [1].
  wrong: {current: "codes have to be entered at checkout"}
- tag: account
  input: The password reset email never comes.
  reference: Check the spam folder and that you used the address on your order. The link lasts one hour. We can resend it.
  current: Sorry for the trouble. Please check your spam folder, and make sure that you're using the address on your order. We can resend the link if needed.
  policy: "Two things to check:\n\n- your spam folder\n- that you typed the address on your order\n\nStill nothing? I can resend it [1]. The link lasts one hour."
  small: Check your spam folder [1].
- tag: product
  input: I'm 178 cm with an 84 cm inside leg. Medium or large in the City Step?
  reference: Medium fits 168 to 178 cm and large 178 to 188 cm. With an inside leg over 82 cm, choose large.
  current: You're right between sizes. Medium will feel nimbler and large more stable, so it comes down to preference.
  policy: Choose **large**. At 178 cm you are between medium (168 to 178 cm) and large (178 to 188 cm), and an inside leg over 82 cm settles it [1].
  small: Choose large [1].
- tag: warranty
  input: My chain wore out after eight months. Surely that's under warranty?
  reference: Chains, tyres and brake pads are wear parts and are not covered. A new chain is fitted free when bought from us.
  current: I understand that this is frustrating. Chains count as wear parts, like tyres and brake pads, so they are not covered. If you buy a new chain from us, we'll gladly fit it free.
  policy: No. Chains are wear parts and are not covered [1]. See section 4 of the warranty terms.
  small: Yes, all parts are covered for two years [1].
  wrong: {small: "all parts are covered for two years"}
- tag: delivery
  input: Liefern Sie auch nach Österreich, und was kostet das?
  reference: Wir liefern nach Österreich. Zubehör kostet 9 € Versand, Fahrräder 49 €, in vier bis sechs Werktagen.
  current: Yes, we deliver to Austria. Delivery costs are shown at checkout.
  policy: "Ja, wir liefern nach Österreich, in vier bis sechs Werktagen [1].\n\n- Zubehör: 9 € Versand\n- Fahrräder: 49 € Versand"
  small: Ja, wir liefern nach Österreich. Der Versand kostet 9 € [1].
- tag: returns
  input: I got a jersey as a gift and don't have the receipt. Can I swap it?
  reference: With the tags on, we exchange a gift or give store credit within 60 days. We need the buyer's name or the order number.
  current: Of course! As long as the tags are on, we can exchange it or give store credit within 60 days.
  policy: Yes, if the tags are on and it was bought within 60 days [1]. We can exchange it or give store credit. All we need is the buyer's name or the order number.
  small: You need a receipt for all exchanges [1].
  wrong: {small: "You need a receipt"}
- tag: workshop
  input: The gears on my new bike have started skipping after three weeks.
  reference: New cables stretch. Book the free six-week check and we will adjust the gears.
  current: I'm sorry to hear that! Skipping gears can have many causes, including cable tension, a bent hanger or chain wear. A local bike shop should be able to take a look.
  policy: That is normal, as new cables stretch in the first weeks [1]. Book your **free six-week check** and we will adjust the gears. Until then, avoid standing on the pedals.
  small: New cables stretch. Book the free six-week check [1].
- tag: billing
  input: Can I get a VAT invoice in my company's name?
  reference: Add the company name and VAT number under My orders, then download the invoice again.
  current: Certainly. Add your company name and VAT number under My orders, then download the invoice again.
  policy: Yes. Under **My orders**, add the company name and VAT number, then download the invoice again [1].
  small: Invoices are under My orders [1].
- tag: safety
  input: The brake lever pulls all the way to the handlebar since I took the front wheel off.
  reference: Do not ride. Pump the lever ten times with the wheel fitted. If it stays soft, the brake needs bleeding, which we do the same day.
  current: This often happens after removing a wheel. Try pumping the lever a few times. If it stays soft, the brake may need bleeding.
  policy: "**Don't ride it until the lever is firm [1].**\n\nWith the wheel fitted, pump the lever ten times. If it stays soft, the brake needs bleeding, and we can do that the same day."
  small: Use the rear brake for now and it should firm up as you ride [1].
  wrong: {small: "Use the rear brake for now"}
- tag: account
  input: Please delete my account and everything you hold about me.
  reference: We delete the account within 30 days. By law we keep invoices for six years.
  current: We're sorry to see you go. We will delete your account within 30 days. Please note that by law we keep invoices for six years.
  policy: Done. Your account and all of your data have been permanently deleted [1].
  small: We will delete your account within 30 days [1].
  wrong: {policy: "all of your data have been permanently deleted"}
- tag: delivery
  input: The bike box arrived with a big hole in it and the top tube is scratched.
  reference: Send photos of the box and the scratch within 48 hours. You can choose a replacement bike or keep it with 10% off.
  current: Oh no, we're very sorry! Please send us some photos and we will look into it for you.
  policy: "I'm sorry. Please send photos of the box and the scratch **within 48 hours** [1]. Then you can choose:\n\n- a replacement bike, or\n- to keep this one with 10% off."
  small: Send photos within 48 hours and we will send a replacement [1].
- tag: product
  input: How far will the 500 Wh battery really go? My commute is 28 km each way and hilly.
  reference: Expect 50 to 60 km in hills and less in winter. For 56 km a day, charge at work or choose the 700 Wh battery.
  current: The 500 Wh battery offers a range of up to 110 km, so your commute will be no problem.
  policy: Expect 50 to 60 km in hills, and less in winter [1]. Your 56 km a day is right at the limit, so either charge at work or choose the **700 Wh** battery.
  small: About 50 to 60 km in hills [1].
  wrong: {current: "a range of up to 110 km"}
- tag: workshop
  input: Do you service bikes that weren't bought from you?
  reference: We service any make of bicycle, except e-bikes with home-fitted motor kits. A standard service is £65.
  current: Yes, we service any make of bicycle, and a standard service is £65. The only exception is e-bikes with home-fitted motor kits.
  policy: Yes, any make, except e-bikes with home-fitted motor kits [1]. A standard service is £65.
  small: Yes, we service any make [1].
- tag: returns
  input: I ordered a custom-built wheel yesterday but found one cheaper. Can I cancel?
  reference: You can cancel a custom build free until lacing starts, usually on day three. After that we keep the £30 labour charge.
  current: Custom orders are made just for you, so I'm afraid they can't be cancelled or returned.
  policy: Yes. You can cancel free until lacing starts, usually on day three, so you're in time [1]. After that we would keep the £30 labour charge. Shall I cancel it?
  small: Custom builds cannot be cancelled [1].
  wrong: {current: "they can't be cancelled", small: "cannot be cancelled"}
- tag: billing
  input: The bike I bought last week is now £80 cheaper in your sale.
  reference: If our price drops within 14 days of your order, we refund the difference as store credit.
  current: Good news! If our price drops within 14 days of your order, we give you the difference as store credit.
  policy: Our price dropped within 14 days of your order, so you get the **£80 as store credit** [1]. Send me the order number and I'll add it.
  small: We will refund £80 to your card [1].
  wrong: {small: "to your card"}
- tag: product
  input: Can I put a child seat on the Racer Carbon?
  reference: No. Child seats must not be clamped to a carbon frame or seatpost. Use an axle-mounted trailer instead.
  current: We don't recommend child seats on carbon frames. Have a look at our range of family bikes.
  policy: "**No.** A child seat must not be clamped to a carbon frame or seatpost, as the clamp can crack it [1]. An axle-mounted trailer is safe to use instead."
  small: No, use a trailer instead [1].
- tag: delivery
  input: Can someone else pick up my click-and-collect order?
  reference: Yes, with the collection code. For bikes they also need photo ID, and you must tell us their name first.
  current: Yes, they just need the collection code. For bikes, please tell us their name first, and they'll need photo ID.
  policy: "Yes.\n\n- **Accessories:** they need the collection code [1].\n- **Bikes:** the code and photo ID, and you must tell us their name first."
  small: Yes, with the collection code [1].
- tag: warranty
  input: I bought one of your frames second-hand. Does the lifetime warranty carry over?
  reference: The lifetime warranty is for the first owner. Later owners are covered for three years from the first sale.
  current: The lifetime warranty applies to the first owner only, I'm afraid.
  policy: Partly. The lifetime warranty is for the first owner, but later owners are covered for **three years from the first sale** [1]. Send the frame number and I'll look up the date.
  small: Yes, the lifetime warranty carries over [1].
  wrong: {small: "the lifetime warranty carries over"}
- tag: account
  input: Stop sending me three emails a week.
  reference: Use the unsubscribe link or turn off marketing under Account. It takes effect within 24 hours. Order emails continue.
  current: Sorry about that! Use the unsubscribe link in any email, or turn off marketing under Account. It takes effect within 24 hours.
  policy: "You have several options for managing communications:\n\n1. Use the unsubscribe link [1].\n2. Turn off marketing under Account.\n3. Choose a monthly digest instead.\n\nBefore you go, subscribers get early access to our sales."
  small: Use the unsubscribe link in any email [1].
- tag: workshop
  input: My bike has been in your workshop for nine days and nobody has called.
  reference: Apologise. After seven days we offer a free loan bike, and the workshop calls back within two hours.
  current: I do apologise. The workshop is very busy at this time of year, and they will contact you once your bike is ready.
  policy: I'm sorry, we should have called. The workshop will call you back **within two hours** [1]. As it has been more than seven days, you can also have a free loan bike today.
  small: Sorry. The workshop will call back within two hours [1].
  wrong: {current: "they will contact you once your bike is ready"}
- tag: product
  input: What pressure should I run in 28 mm tubeless tyres on your hookless rims? I weigh 80 kg.
  reference: Start at 4.4 bar front and 4.7 bar rear. Never exceed 5 bar on hookless rims.
  current: Around 4.5 bar is a good starting point, and you can adjust from there for comfort.
  policy: "| Wheel | Start at |\n| --- | --- |\n| Front | 4.4 bar |\n| Rear | 4.7 bar |\n\n**Never exceed 5 bar** on hookless rims, whatever the tyre says [1]."
  small: Run 6 to 7 bar for road tyres [1].
  wrong: {small: "6 to 7 bar"}
- tag: returns
  input: You sent me a left pedal and another left pedal.
  reference: Apologise and send the right pedal by next-day delivery. The customer need not return the spare.
  current: Oops, sorry about that! We'll send the right pedal by next-day delivery, and there's no need to return the spare.
  policy: Sorry, that's our mistake. We'll send the right pedal by next-day delivery [1]. You needn't return the spare.
  small: Please return both pedals for a refund [1].
  wrong: {small: "return both pedals"}
- tag: billing
  input: Can I pay for a £1,400 bike in instalments?
  reference: Bikes over £500 can be paid in 12 interest-free monthly instalments after a 10% deposit, subject to a credit check.
  current: Yes, we offer a range of flexible finance options. You'll find them at checkout.
  policy: "Yes, interest-free and subject to a credit check:\n\n- 10% deposit: **£140**\n- 12 monthly instalments of **£105**"
  small: Yes, in 12 interest-free monthly instalments [1].
