# The page's files become one C array. Its scripts are modules, so that a linter can check each alone; joined, they
# need no imports. main.js starts the rest, so it comes last.

PAGE = src/modes/export/page
PAGE_SCRIPTS = $(sort $(filter-out %/main.js,$(wildcard $(PAGE)/script/*.js))) $(PAGE)/script/main.js

$(BUILD)/page_template.c: $(PAGE)/page.html $(PAGE)/page.css $(PAGE_SCRIPTS)
	@mkdir -p $(@D)
	{ echo 'const unsigned char page_template[] = {'; \
	  { sed '/@STYLE@/,$$d' $<; cat $(PAGE)/page.css; sed -e '1,/@STYLE@/d' -e '/@SCRIPTS@/,$$d' $<; \
	    sed -e '/^import /d' -e 's/^export //' $(PAGE_SCRIPTS); sed '1,/@SCRIPTS@/d' $<; } | \
	  od -An -v -tu1 | sed 's/0*\([0-9][0-9]*\)/\1,/g'; echo '0};'; } >$@

$(BUILD)/obj/page_template.o: $(BUILD)/page_template.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@
