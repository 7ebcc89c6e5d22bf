//! The operations on NVIDIA's surfaces.

/// The IR of `__clg_load_N` and `__clg_store_N`, for a pixel of N bytes in a surface.
pub(super) fn operations() -> String {
    let operations = |(size, suffix, word, words): (u32, &str, &str, usize)| {
        let [layered, volume] =
            ["2d.array", "3d"].map(|geometry| format!("{geometry}.{suffix}.trap"));
        // PTX ISA, "suld": x counts bytes, and a layer comes first.
        let place = "i64 %surface, i1 zeroext %is_volume, i32 %x, i32 %y, i32 %z";
        let branch =
            format!("%at = mul i32 %x, {size}\n br i1 %is_volume, label %volume, label %layered");
        let [in_layer, in_volume] = ["i32 %z, i32 %at, i32 %y", "i32 %at, i32 %y, i32 %z"];
        let each = |text: &dyn Fn(usize) -> String| (0..words).map(text).collect::<String>();

        let loaded = if words == 1 {
            word.into()
        } else {
            format!("{{ {} }}", vec![word; words].join(", "))
        };
        let gather = each(&|n| {
            let take = if words == 1 {
                format!("freeze {word} %raw")
            } else {
                format!("extractvalue {loaded} %raw, {n}")
            };
            let widen = if word == "i16" { "zext i16" } else { "bitcast i32" };
            let before = if n == 0 { "zeroinitializer".into() } else { format!("%pixel{n}") };
            format!(
                "%word{n} = {take}\n %lane{n} = {widen} %word{n} to i32\n %pixel{} = insertelement <4 x i32> {before}, i32 %lane{n}, i32 {n}\n",
                n + 1
            )
        });
        let scatter = each(&|n| {
            let narrow = if word == "i16" { "trunc" } else { "bitcast" };
            format!(
                "%lane{n} = extractelement <4 x i32> %pixel, i32 {n}\n %word{n} = {narrow} i32 %lane{n} to {word}\n"
            )
        });
        let stored = each(&|n| format!(", {word} %word{n}"));
        format!(
            "define <4 x i32> @__clg_load_{size}({place}) {{
               {branch}
             volume:
               %a = call {loaded} @llvm.nvvm.suld.{volume}(i64 %surface, {in_volume})
               br label %done
             layered:
               %b = call {loaded} @llvm.nvvm.suld.{layered}(i64 %surface, {in_layer})
               br label %done
             done:
               %raw = phi {loaded} [%a, %volume], [%b, %layered]
               {gather} ret <4 x i32> %pixel{words}
             }}
             define void @__clg_store_{size}({place}, <4 x i32> %pixel) {{
               {scatter} {branch}
             volume:
               call void @llvm.nvvm.sust.b.{volume}(i64 %surface, {in_volume}{stored})
               ret void
             layered:
               call void @llvm.nvvm.sust.b.{layered}(i64 %surface, {in_layer}{stored})
               ret void
             }}\n"
        )
    };
    [
        (1, "i8", "i16", 1),
        (2, "i16", "i16", 1),
        (4, "i32", "i32", 1),
        (8, "v2i32", "i32", 2),
        (16, "v4i32", "i32", 4),
    ]
    .map(operations)
    .concat()
}
