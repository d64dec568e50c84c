# The page's files become one C array.

PAGE_SCRIPTS = $(sort $(wildcard src/modes/export/page/*.js))

$(BUILD)/page_template.c: src/modes/export/page/page.html $(PAGE_SCRIPTS)
	@mkdir -p $(@D)
	{ echo 'const unsigned char page_template[] = {'; \
	  { sed '/@SCRIPTS@/,$$d' $<; cat $(PAGE_SCRIPTS); sed '1,/@SCRIPTS@/d' $<; } | \
	  od -An -v -tu1 | sed 's/0*\([0-9][0-9]*\)/\1,/g'; echo '0};'; } >$@

$(BUILD)/obj/page_template.o: $(BUILD)/page_template.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@
